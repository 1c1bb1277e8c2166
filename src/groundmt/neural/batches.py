"""Sentences as subword ids with their pictures, and batches of them as padded tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from groundmt.neural.subwords import PAD, Subwords


class Source(NamedTuple):
    """All that a model is given of one sentence."""

    ids: list[int]
    features: NDArray[np.float16]
    """[objects, width]"""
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


def source_batch(sources: Sequence[Source], width: int, device: torch.device) -> SourceBatch:
    # A picture with no objects gets one masked object, since attention needs something to weigh.
    counts = torch.tensor([max(1, len(source.features)) for source in sources])
    features = np.zeros((len(sources), int(counts.max()), width), np.float16)
    for row, source in zip(features, sources, strict=True):
        if width and len(source.features):
            row[: len(source.features)] = source.features
            if source.visible is not None:
                row[np.flatnonzero(np.logical_not(source.visible))] = 0
    return SourceBatch(
        _padded([source.ids for source in sources], torch.long, device),
        torch.from_numpy(features).to(device).float(),
        (torch.arange(features.shape[1]) < counts[:, None]).to(device),
    )


def training_batch(examples: Sequence[Example], width: int, device: torch.device) -> Batch:
    source = source_batch([example.source for example in examples], width, device)
    target = _padded([example.target for example in examples], torch.long, device)
    relevant = [example.relevant for example in examples]
    return Batch(
        source,
        target,
        _padded(relevant, torch.bool, device, source.present.shape[1]),
        _padded([example.q for example in examples], torch.float, device, target.shape[1]),
    )


def _padded(
    rows: Sequence[Sequence[float]], dtype: torch.dtype, device: torch.device, length: int = 0
) -> Tensor:
    length = length or max(map(len, rows))
    filled = [[*row, *[PAD] * (length - len(row))] for row in rows]
    return torch.tensor(filled, dtype=dtype, device=device)


def group_by_length(lengths: Sequence[int], order: Sequence[int], tokens: int) -> list[list[int]]:
    """Batches of indices that hold at most `tokens` when padded. Equal lengths keep `order`."""
    batches: list[list[int]] = []
    for index in sorted(order, key=lengths.__getitem__):
        if batches and (len(batches[-1]) + 1) * lengths[index] <= tokens:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches
