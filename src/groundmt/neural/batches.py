"""Sentences as subword ids with their pictures, kept on the device, and batches of them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from groundmt.neural.objectives import LOSS_TERMS
from groundmt.neural.subwords import SubwordCodec
from groundmt.vision.store import Features

_SHARE_OF_FREE_MEMORY = 0.25
"""The share of a GPU's free memory that features may take. The network needs the rest."""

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
    labels: Mapping[str, Sequence[float]] = MappingProxyType({})
    """Each loss term's labels: one per object, such as d, or per target subword, such as q."""


class SourceBatch(NamedTuple):
    """Several sources, padded to one length and one number of objects."""

    ids: Tensor
    """[sentences, source]"""
    features: Tensor
    """[sentences, objects, width]"""
    present: Tensor
    """[sentences, objects]; false for padding."""


class Batch(NamedTuple):
    """Several examples, padded."""

    source: SourceBatch
    target: Tensor
    """[sentences, target]"""
    labels: dict[str, Tensor]
    """Each loss term's labels, as [sentences, objects] or [sentences, target]."""


class Shape(NamedTuple):
    """What a batch is padded to."""

    source: int
    objects: int
    target: int = 0


def share_among_subwords(
    q: Sequence[float], words: Sequence[str], subwords: SubwordCodec
) -> list[float]:
    """Divide each word's weight equally among its subwords."""
    places = subwords.places(words)
    shares = [0.0] * max((each.stop for each in places), default=0)
    for weight, its_places in zip(q, places, strict=True):
        for place in its_places:
            shares[place] += weight / len(its_places)
    return shares


def group_by_length(
    examples: Sequence[tuple[int, ...]], order: Sequence[int], tokens: int
) -> list[list[int]]:
    """Group examples of like length into batches of at most `tokens`, padding included.

    Each example is a tuple of lengths, of which the first counts. The others break ties.
    """
    batches: list[list[int]] = []
    for index in sorted(order, key=examples.__getitem__):
        if batches and (len(batches[-1]) + 1) * examples[index][0] <= tokens:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches


def _on_device(groups: Groups, device: torch.device) -> Iterator[tuple[Sequence[int], Tensor]]:
    """Each group, with its copy on the device. One transfer brings them all."""
    indices = torch.tensor([*chain.from_iterable(groups)], device=device)
    return zip(groups, indices.split([*map(len, groups)]), strict=False)


class _Rows:
    """Rows of uneven length on the device. The CPU keeps their lengths, to avoid synchronising."""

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
        return self._values[places.where(places < self._starts[rows + 1, None], 0)]


class _ResidentFeatures:
    """Each picture's features once, in one table on the device. Its first row is for padding."""

    def __init__(self, features: Sequence[Features], device: torch.device) -> None:
        pictures = {id(each): each for each in features}
        *starts, size = accumulate(map(len, pictures.values()), initial=1)
        self._table = torch.zeros(size, features[0].shape[1], dtype=torch.half, device=device)
        places = {}
        for (key, each), start in zip(pictures.items(), starts, strict=True):
            self._table[start : start + len(each)].copy_(_read(each))
            places[key] = range(start, start + len(each))
        self._places = _Rows([places[id(each)] for each in features], torch.long, device)

    def padded(self, group: Sequence[int], rows: Tensor, length: int) -> Tensor:
        return self._table[self._places.padded(rows, length)]


class _ReadFeatures:
    """Features read anew for each batch, which saves memory and costs little on a CPU."""

    def __init__(self, features: Sequence[Features], device: torch.device) -> None:
        self._features = features

    def padded(self, group: Sequence[int], rows: Tensor, length: int) -> Tensor:
        found = pad_sequence([_read(self._features[index]) for index in group], batch_first=True)
        padded = functional.pad(found, (0, 0, 0, length - found.shape[1]))
        return padded.to(rows.device, non_blocking=True)


def _fit_on_card(features: Sequence[Features], device: torch.device) -> bool:
    if device.type != "cuda" or not features:
        return False
    objects = sum(map(len, {id(each): each for each in features}.values()))
    size: int = objects * features[0].shape[1] * torch.half.itemsize
    free, _ = torch.cuda.mem_get_info(device)
    return size <= _SHARE_OF_FREE_MEMORY * free


def _read(features: Features) -> Tensor:
    return torch.from_numpy(np.asarray(features))


class SourceBatcher:
    """Holds sources on the device, and builds their batches without synchronising with it."""

    def __init__(self, sources: Sequence[Source], width: int, device: torch.device) -> None:
        self._device = device
        # A picture with no objects gets one masked object, since attention needs one to weigh.
        nothing = np.zeros((1, width), np.float16)
        features = [s.features if width and len(s.features) else nothing for s in sources]
        holder = _ResidentFeatures if _fit_on_card(features, device) else _ReadFeatures
        self._features = holder(features, device)
        self.resegment(sources)
        self._present = _Rows([[True] * len(each) for each in features], torch.bool, device)
        hidden = [[not seen for seen in source.visible or ()] for source in sources]
        self._hidden = _Rows(hidden, torch.bool, device) if any(hidden) else None

    def resegment(self, sources: Sequence[Source]) -> None:
        """Replace the sources' subword ids with another segmentation, and keep their pictures."""
        self._ids = _Rows([source.ids for source in sources], torch.long, self._device)

    def batches(self, groups: Groups) -> Iterator[SourceBatch]:
        """A batch for each group of indices."""
        for group, rows in _on_device(groups, self._device):
            yield self.batch(group, rows, self.shape(group))

    def shape(self, group: Sequence[int]) -> Shape:
        """The least padding that holds the group."""
        return Shape(self._ids.longest(group), self._present.longest(group))

    def batch(self, group: Sequence[int], rows: Tensor, shape: Shape) -> SourceBatch:
        """One group's batch. `rows` is the copy of `group` that is on the device."""
        features = self._features.padded(group, rows, shape.objects)
        if self._hidden:
            features *= ~self._hidden.padded(rows, shape.objects)[..., None]
        ids = self._ids.padded(rows, shape.source)
        return SourceBatch(ids, features, self._present.padded(rows, shape.objects))


class ExampleBatcher:
    """Holds sources, targets and loss labels on the device, and builds their batches."""

    def __init__(self, examples: Sequence[Example], width: int, device: torch.device) -> None:
        self._device = device
        self._sources = SourceBatcher([example.source for example in examples], width, device)
        self._hold_targets(examples)

    def resegment(self, examples: Sequence[Example]) -> None:
        """Replace the examples' subword ids and labels with those of another segmentation."""
        self._sources.resegment([example.source for example in examples])
        self._hold_targets(examples)

    def _hold_targets(self, examples: Sequence[Example]) -> None:
        self.lengths = [(len(example.target), len(example.source.ids)) for example in examples]
        device = self._device
        self._targets = _Rows([example.target for example in examples], torch.long, device)
        self._labels = {
            name: _Rows([example.labels[name] for example in examples], torch.float, device)
            for name in (examples[0].labels if examples else ())
        }

    def batches(self, groups: Groups) -> Iterator[Batch]:
        """A batch for each group of indices."""
        for group, rows in _on_device(groups, self._device):
            shape = self._sources.shape(group)._replace(target=self._targets.longest(group))
            yield self.batch(group, rows, shape)

    def batch(self, group: Sequence[int], rows: Tensor, shape: Shape) -> Batch:
        """One group's batch. `rows` is the copy of `group` that is on the device."""
        labels = {
            name: values.padded(rows, getattr(shape, LOSS_TERMS[name].per))
            for name, values in self._labels.items()
        }
        source = self._sources.batch(group, rows, shape)
        return Batch(source, self._targets.padded(rows, shape.target), labels)
