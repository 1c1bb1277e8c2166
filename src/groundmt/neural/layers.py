"""Building blocks that both backbones use."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from groundmt.neural.affine import Affine, Layer
from groundmt.neural.settings import NetworkSettings
from groundmt.vision.store import Features

RECURRENT_TEMPERATURE = 2
"""At the usual scale, attention over GRU states turns one-hot early and stops learning."""
_MIN_VARIANCE = 1e-5
# cuDNN's attention plans anew for each shape, and hardly two batches here have the same.
_FUSED_KERNELS = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class AttentionMemory(NamedTuple):
    """What attention looks at, projected once for all queries."""

    keys: Tensor
    """[rows, heads, items, head width]"""
    values: Tensor
    """[rows, heads, items, head width]"""
    bias: Tensor
    """[rows, 1, 1, items]; minus infinity for padding."""

    def select(self, rows: Tensor) -> "AttentionMemory":
        """The memory of some rows."""
        return AttentionMemory(*(tensor.index_select(0, rows) for tensor in self))

    def maps(self) -> tuple[Affine, Affine]:
        """Attention's two products: queries to scores, and weights to the weighted sum."""
        return Affine(self.keys.mT, self.bias), Affine(self.values)


def padding_bias(present: Tensor, like: Tensor) -> Tensor:
    """Turn [rows, items], false for padding, into the bias that keeps attention off it."""
    return like.new_zeros(present.shape).masked_fill(~present, -torch.inf)[:, None, None]


def average(items: Tensor, present: Tensor) -> Tensor:
    """The paper's AP: the mean of [rows, items, width] over the items that are present."""
    return (items * present[..., None]).sum(1) / present.sum(1, keepdim=True)


def attend(queries: Tensor, heads: int, score: Layer, mix: Layer) -> Tensor:
    """Multi-head attention laid out for a CPU: [rows, queries, width] in and out."""
    scores = score(queries.unflatten(-1, (heads, -1)).transpose(1, 2))
    # A CPU cannot vectorise along so few items, but it can across the other axes.
    weights = scores.movedim(-1, 0).softmax(0).movedim(0, -1).contiguous()
    return mix(weights).transpose(1, 2).flatten(2)


def attend_fused(queries: Tensor, memory: AttentionMemory) -> Tensor:
    """Multi-head attention as one kernel, since launching many small ones is slow on a GPU."""
    by_head = queries.unflatten(-1, (memory.keys.shape[1], -1)).transpose(1, 2)
    bias = memory.bias if memory.bias.dim() else None
    with sdpa_kernel(_FUSED_KERNELS):
        mixed = functional.scaled_dot_product_attention(
            by_head, memory.keys, memory.values, bias, scale=1.0  # The keys are already scaled.
        )  # fmt: skip
    return mixed.transpose(1, 2).flatten(2)


class Attention(nn.Module):
    """Multi-head attention up to the joined heads; the layer that follows projects them."""

    def __init__(self, width: int, item_width: int, heads: int, temperature: float = 1) -> None:
        super().__init__()
        self.heads = heads
        self.scale = 1 / (temperature * math.sqrt(width / heads))
        self.query = nn.Linear(width, width, bias=False)
        self.key_value = nn.Linear(item_width, 2 * width, bias=False)

    def remember(self, items: Tensor, bias: Tensor) -> AttentionMemory:
        """Project [rows, items, item width] to keys and values."""
        keys, values = self.key_value(items).unflatten(-1, (2, self.heads, -1)).unbind(2)
        keys, values = keys.transpose(1, 2).contiguous(), values.transpose(1, 2).contiguous()
        return AttentionMemory(keys * self.scale, values, bias)

    def forward(
        self, queries: Tensor, memory: AttentionMemory, drop: Layer | None = None
    ) -> Tensor:
        """Attend to the memory: [rows, queries, width] in and out. `drop` is attention dropout."""
        if drop:  # The passes of L_m share one dropout mask, which the fused kernel cannot do.
            score, mix = memory.maps()
            return attend(self.query(queries), self.heads, score, lambda each: mix(drop(each)))
        if queries.is_cuda:
            return attend_fused(self.query(queries), memory)
        return attend(self.query(queries), self.heads, *memory.maps())

    def weights(self, queries: Tensor, memory: AttentionMemory) -> Tensor:
        """Each query's weight on each item, as [rows, queries, items]: the mean over the heads."""
        by_head = self.query(queries).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        return memory.maps()[0](by_head).softmax(-1).mean(1)


class SharedDropout(nn.Module):
    """Dropout on `passes` stacked copies of a batch, with the same mask for each copy.

    With masks of their own, the differences between passes in Eq. 11 would be mostly noise.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.dropped = min(round(256 * rate), 255)

    def forward(self, values: Tensor, passes: int = 1) -> Tensor:
        """Drop values of [passes × sentences, ...], the same ones in every pass."""
        if not self.training or not self.dropped:
            return values
        stacked = values.unflatten(0, (passes, -1))
        size = stacked[0].numel()
        # Random numbers are slow on a CPU, so each decides eight values, with a byte for each.
        draws = values.new_empty(-(-size // 8), dtype=torch.int64).random_(-(2**63), None)
        kept = draws.view(torch.uint8)[:size].ge_(self.dropped).to(values.dtype)
        mask = kept.mul_(256 / (256 - self.dropped)).view(stacked.shape[1:])
        return torch.as_tensor(stacked * mask).flatten(0, 1)


class Standardizer(nn.Module):
    """Gives each feature a mean of 0 and a variance of 1 over the training pictures.

    Most of a picture's vector is common to all pictures. This leaves what sets it apart.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))

    def fit(self, pictures: Iterable[Features]) -> None:
        """Measure each feature's mean and deviation."""
        count, sums = 0, np.zeros((2, len(self.mean)))
        for features in filter(len, pictures):
            values = np.asarray(features).astype(float)
            count += len(values)
            sums += values.sum(0), (values**2).sum(0)
        mean, square = torch.from_numpy(sums / max(count, 1))
        self.mean.copy_(mean)
        self.deviation.copy_((square - mean**2 + _MIN_VARIANCE).sqrt())

    def forward(self, features: Tensor) -> Tensor:
        """Standardise [..., width]. A masked object stays all zeros."""
        standard = (features.float() - self.mean) / self.deviation
        return standard * features.any(-1, keepdim=True)


class WordEmbedding(nn.Module):
    """Subword embeddings, scaled up as inputs, since the tied output layer needs small weights."""

    def __init__(self, vocabulary: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.scale = math.sqrt(settings.embedding)
        self.weight = nn.Parameter(torch.randn(vocabulary, settings.embedding) / self.scale)

    def forward(self, ids: Tensor) -> Tensor:
        """[...] ids to [..., embedding]."""
        return functional.embedding(ids, self.weight) * self.scale
