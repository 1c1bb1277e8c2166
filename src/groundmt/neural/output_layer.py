"""The output layer fused with its loss.

The scores of every word at every position are by far the largest tensor in training. Here one
softmax turns them into their own gradient, and nothing but matrix products touches them otherwise.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

_ROWS_IN_CACHE = 256


def with_bias(weight: Tensor, bias: Tensor) -> Tensor:
    """Add the bias as a last column, [vocabulary, width + 1]: the weight of a constant input."""
    return torch.cat([weight, bias[:, None]], 1)


def with_constant(states: Tensor) -> Tensor:
    """Add that constant input to each state."""
    return functional.pad(states, (0, 1), value=1)


def cross_entropy(
    states: Tensor, weight: Tensor, bias: Tensor, target: Tensor, smoothing: float
) -> Tensor:
    """The loss of `linear(states, weight, bias)`, from [tokens, width] to [tokens], in float32."""
    inputs = with_constant(states), with_bias(weight, bias), target
    return torch.as_tensor(_Fused.apply(*inputs, smoothing))


class _Fused(torch.autograd.Function):
    """The loss and its gradient.

    Smoothing needs only the mean of all scores, which is the score under the mean weights.
    """

    @staticmethod
    def forward(
        context: Any, states: Tensor, weight: Tensor, target: Tensor, smoothing: float
    ) -> Tensor:
        # On a CPU, gather and scatter would copy a whole bfloat16 tensor to float32.
        right = torch.arange(len(target), device=target.device), target
        gradient, mean_weight = states.new_empty(len(states), len(weight)), weight.mean(0)
        rows = _ROWS_IN_CACHE if states.is_cpu else len(states)
        for some, place in zip(states.split(rows), gradient.split(rows), strict=True):
            torch.softmax(some @ weight.T, -1, out=place)
        lead = ((weight[target] - mean_weight).float() * states).sum(-1)
        probability = gradient[right].float()
        gradient[right] = (probability - (1 - smoothing)).to(gradient.dtype)
        context.save_for_backward(states, weight, mean_weight, gradient)
        context.smoothing = smoothing
        return torch.as_tensor(smoothing * lead - probability.clamp(min=torch.finfo().tiny).log())

    @staticmethod
    def backward(context: Any, shares: Tensor) -> tuple[Tensor, Tensor, None, None]:
        states, weight, mean_weight, gradient = context.saved_tensors
        shares = shares.to(states.dtype)[:, None]
        weighted = states * shares
        of_states = (gradient @ weight).sub_(mean_weight, alpha=context.smoothing).mul_(shares)
        evenly = weighted.sum(0) * (context.smoothing / len(weight))
        return of_states, (gradient.T @ weighted).sub_(evenly), None, None
