"""Sentences as subword ids with their pictures, kept on the device, and batches of them."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from groundmt.neural.subwords import Subwords
from groundmt.vision.store import Features

Groups = Sequence[Sequence[int]]
"""The indices of each batch's sentences."""


class Source(NamedTuple):
    """All that a model is given of one sentence."""

    ids: list[int]
    features: Features
    visible: Sequence[bool] | None = None
    """Under hard masking, the objects that are not zeroed."""


class Example(NamedTuple):
    """A source with what only the losses may see."""

    source: Source
    target: list[int]
    relevant: Sequence[bool] = ()
    q: Sequence[float] = ()


class SourceBatch(NamedTuple):
    ids: Tensor
    """[sentences, source]"""
    features: Tensor
    """[sentences, objects, width]"""
    present: Tensor
    """[sentences, objects]; false for padding."""


class Batch(NamedTuple):
    source: SourceBatch
    target: Tensor
    """[sentences, target]"""
    relevant: Tensor
    """[sentences, objects]"""
    q: Tensor
    """[sentences, target]"""


def share_among_subwords(
    q: Sequence[float], words: Sequence[str], subwords: Subwords
) -> list[float]:
    pieces = subwords.of_words(words)
    return [weight / len(ids) for weight, ids in zip(q, pieces, strict=True) for _ in ids]


def group_by_length(
    examples: Sequence[tuple[int, ...]], order: Sequence[int], tokens: int
) -> list[list[int]]:
    """Given each example's lengths, batches in which the first of them, padded, sums to at most
    `tokens`. The others break ties, and then `order` does.
    """
    batches: list[list[int]] = []
    for index in sorted(order, key=examples.__getitem__):
        if batches and (len(batches[-1]) + 1) * examples[index][0] <= tokens:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches


class _Rows:
    """Rows of uneven length. Their lengths are known to the host too, which so never waits."""

    def __init__(
        self, rows: Sequence[Sequence[float]], dtype: torch.dtype, device: torch.device
    ) -> None:
        self._lengths = [len(row) for row in rows]
        self._values = torch.tensor([0, *chain.from_iterable(rows)], dtype=dtype, device=device)
        self._starts = torch.tensor([*accumulate(self._lengths, initial=1)], device=device)

    def longest(self, group: Sequence[int]) -> int:
        return max(self._lengths[index] for index in group)

    def padded(self, rows: Tensor, length: int) -> Tensor:
        """[rows, length], filled up with zeros."""
        places = self._starts[rows, None] + torch.arange(length, device=rows.device)
        return self._values[places * (places < self._starts[rows + 1, None])]


class Sources:
    """A GPU holds all the features. On a CPU, they are read for each batch."""

    def __init__(self, sources: Sequence[Source], width: int, device: torch.device) -> None:
        self._device = device
        # A picture with no objects gets one masked object, since attention needs one to weigh.
        nothing = np.zeros((1, width), np.float16)
        self._features = [s.features if width and len(s.features) else nothing for s in sources]
        pictures = {} if device.type == "cpu" else {id(f): f for f in self._features}
        self._resident = {key: _read(features).to(device) for key, features in pictures.items()}
        self._ids = _Rows([source.ids for source in sources], torch.long, device)
        self._present = _Rows([[True] * len(f) for f in self._features], torch.bool, device)
        hidden = [[not seen for seen in source.visible or ()] for source in sources]
        self._hidden = _Rows(hidden, torch.bool, device) if any(hidden) else None

    def batches(self, groups: Groups) -> Iterator[tuple[Tensor, SourceBatch]]:
        """Each group's indices on the device, and its batch."""
        indices = torch.tensor([*chain.from_iterable(groups)], device=self._device)
        for group, rows in zip(groups, indices.split([*map(len, groups)]), strict=False):
            features = pad_sequence([*map(self._features_of, group)], batch_first=True)
            objects = features.shape[1]
            if self._hidden:
                features *= ~self._hidden.padded(rows, objects)[..., None]
            ids = self._ids.padded(rows, self._ids.longest(group))
            yield rows, SourceBatch(ids, features, self._present.padded(rows, objects))

    def _features_of(self, index: int) -> Tensor:
        features = self._features[index]
        return self._resident[id(features)] if self._resident else _read(features)


def _read(features: Features) -> Tensor:
    return torch.from_numpy(np.asarray(features))


class Examples:
    def __init__(self, examples: Sequence[Example], width: int, device: torch.device) -> None:
        self.lengths = [(len(example.target), len(example.source.ids)) for example in examples]
        self._sources = Sources([example.source for example in examples], width, device)
        self._targets = _Rows([example.target for example in examples], torch.long, device)
        self._relevant = _Rows([example.relevant for example in examples], torch.bool, device)
        self._q = _Rows([example.q for example in examples], torch.float, device)

    def batches(self, groups: Groups) -> Iterator[Batch]:
        for group, (rows, source) in zip(groups, self._sources.batches(groups), strict=True):
            length = self._targets.longest(group)
            relevant = self._relevant.padded(rows, source.present.shape[1])
            target, q = self._targets.padded(rows, length), self._q.padded(rows, length)
            yield Batch(source, target, relevant, q)
