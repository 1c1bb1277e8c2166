"""Matrix products that a recurrence repeats with the same matrix.

Autograd would compute a full gradient of the matrix at each step, and add them up. `unrolled`
gathers the steps' inputs and output gradients, so that one product gives the sum.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn

Layer = Callable[[Tensor], Tensor]


@dataclass(frozen=True, slots=True)
class Affine:
    """Maps [..., rows, in] to [..., rows, out]."""

    matrix: Tensor
    """[..., in, out]"""
    bias: Tensor | None = None

    @classmethod
    def of(cls, linear: nn.Linear) -> Self:
        """The map that a linear layer computes."""
        return cls(linear.weight.T, linear.bias)

    def __call__(self, inputs: Tensor) -> Tensor:
        """Multiply by the matrix, and add the bias."""
        product = inputs @ self.matrix
        return product if self.bias is None else product.add_(self.bias)

    def unrolled(self, steps: int, rows: int) -> Layer:
        """This map with one gradient product for all steps. Call it exactly `steps` times."""
        *batch, _, width = self.matrix.shape
        bias = self.matrix.new_zeros(()) if self.bias is None else self.bias
        seen: list[Tensor] = []
        biases = _MatrixGradient.apply(bias.expand(steps, *batch, rows, width), self.matrix, seen)
        matrix, each_bias = self.matrix.detach(), biases.unbind()

        def step(inputs: Tensor) -> Tensor:
            seen.append(inputs.detach())
            return (inputs @ matrix).add_(each_bias[len(seen) - 1])

        return step


class _MatrixGradient(torch.autograd.Function):
    """Computes the matrix's gradient from those of the steps' biases, which equal the outputs'."""

    @staticmethod
    def forward(context: Any, biases: Tensor, matrix: Tensor, inputs: list[Tensor]) -> Tensor:
        context.inputs = inputs
        return biases.view_as(biases)

    @staticmethod
    def backward(context: Any, gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        inputs = torch.cat(context.inputs, -2)
        return gradients, (gradients.movedim(0, -3).flatten(-3, -2).mT @ inputs).mT, None
