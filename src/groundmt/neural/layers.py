"""Building blocks of the network."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

# At the usual scale, attention over GRU states turns one-hot early and stops learning.
_TEMPERATURE = 2


class Memory(NamedTuple):
    """What attention looks at, projected once for all queries."""

    keys: Tensor
    """[rows, heads, head width, items]"""
    values: Tensor
    """[rows, heads, items, head width]"""
    bias: Tensor
    """[rows, 1, 1, items]; minus infinity for padding."""

    def select(self, rows: Tensor) -> "Memory":
        return Memory(*(tensor[rows] for tensor in self))


class Attention(nn.Module):
    """Multi-head attention up to the joined heads; the layer that follows projects them."""

    def __init__(self, width: int, item_width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(item_width, 2 * width)

    def remember(self, items: Tensor, present: Tensor) -> Memory:
        """items is [rows, items, item width], and present is [rows, items]."""
        keys, values = self.key_value(items).unflatten(-1, (2, self.heads, -1)).unbind(2)
        keys = keys.permute(0, 2, 3, 1) / (_TEMPERATURE * keys.shape[-1] ** 0.5)
        bias = items.new_zeros(present.shape).masked_fill(~present, -torch.inf)
        return Memory(keys.contiguous(), values.transpose(1, 2).contiguous(), bias[:, None, None])

    def forward(self, queries: Tensor, memory: Memory) -> Tensor:
        """[rows, queries, width] in and out."""
        heads = self.query(queries).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        weights = (heads @ memory.keys + memory.bias).softmax(-1)
        return torch.as_tensor(weights @ memory.values).transpose(1, 2).flatten(2)


class SharedDropout(nn.Module):
    """Dropout on `passes` stacked copies of a batch, with the same mask for each copy.

    With masks of their own, the differences between passes in Eq. 11 would be mostly noise.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor, passes: int = 1) -> Tensor:
        if not self.training or not self.rate:
            return values
        stacked = values.unflatten(0, (passes, -1))
        kept: Tensor = torch.rand_like(stacked[0]).ge_(self.rate).div_(1 - self.rate)
        return torch.as_tensor(stacked * kept).flatten(0, 1)
