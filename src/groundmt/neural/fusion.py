"""Fusion layers, which put the picture into the source states."""

from abc import ABC, abstractmethod

from torch import Tensor, nn

from groundmt.neural.layers import RECURRENT_TEMPERATURE, Attention, padding_bias


class Fusion(nn.Module, ABC):
    @abstractmethod
    def forward(self, states: Tensor, regions: Tensor, present: Tensor) -> Tensor:
        """Return fused states of the shape of `states`, which is [rows, source, width].

        regions is [rows, regions, region width], and a masked region is all zeros.
        present is [rows, regions]: false for padding, and true at least once in each row.
        """


class ObjectAttention(Fusion):
    """Eq. 2: each source word attends to the objects."""

    def __init__(self, width: int, region_width: int, heads: int, residual: bool) -> None:
        super().__init__()
        self.residual = residual
        self.attention = Attention(width, region_width, heads, RECURRENT_TEMPERATURE)
        self.output = nn.Linear(width, width)

    def forward(self, states: Tensor, regions: Tensor, present: Tensor) -> Tensor:
        objects = self.attention.remember(regions, padding_bias(present, regions))
        vasr: Tensor = self.output(self.attention(states, objects))
        return states + vasr if self.residual else vasr
