"""The output layer fused with its loss.

The logits of every word at every position are by far the largest tensor in training. Here one
softmax gives both the loss and its gradient, and otherwise only matrix products touch them.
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
    """Append a constant 1 to each state, to multiply the bias column of `with_bias`."""
    return functional.pad(states, (0, 1), value=1)


def cross_entropy(
    states: Tensor, weight: Tensor, bias: Tensor, target: Tensor, smoothing: float, alpha: float = 0
) -> Tensor:
    """The loss of `linear(states, weight, bias)`, from [runs, tokens, width] to [tokens].

    It is the mean over the runs, in float32. R-Drop has two runs, and adds α/4 × symmetric KL.
    """
    return torch.as_tensor(_Fused.apply(states, weight, bias, target, smoothing, alpha))


def _add_divergence(scores: Tensor, probabilities: Tensor, alpha: float) -> Tensor:
    """R-Drop's term for each token. Twice its gradient is added to `probabilities`.

    Both are [2, tokens, vocabulary]. KL(p‖q) + KL(q‖p) is Σ(p - q)d, where d is the difference of
    the scores. Its gradient is p - q + p(d - Σpd) for p's scores, and likewise for q's.
    """
    (p, q), d = probabilities, scores[0].sub_(scores[1])
    pd, qd = torch.mul(p, d, out=scores[1]), d.mul_(q)
    mean_p, mean_q = pd.sum(-1, keepdim=True), qd.sum(-1, keepdim=True)
    pd.addcmul_(p, 1 - mean_p).sub_(q)
    qd.addcmul_(q, -1 - mean_q).add_(p)
    p.add_(pd, alpha=alpha / 2)
    q.sub_(qd, alpha=alpha / 2)
    return alpha / 4 * (mean_p - mean_q)[:, 0].float()


class _Fused(torch.autograd.Function):
    """The loss and its gradient. Smoothing's mean logit is the logit of the mean weight vector."""

    @staticmethod
    def forward(
        context: Any,
        states: Tensor,
        weight: Tensor,
        bias: Tensor,
        target: Tensor,
        smoothing: float,
        alpha: float,
    ) -> Tensor:
        runs, tokens, _ = states.shape
        inputs, matrix = with_constant(states), with_bias(weight, bias)
        gradient, mean_weight = states.new_empty(runs, tokens, len(weight)), matrix.mean(0)
        losses = smoothing * ((matrix[target] - mean_weight).float() * inputs).sum(-1)
        step = _ROWS_IN_CACHE // runs if states.is_cpu else tokens
        for first in range(0, tokens, step):
            some = slice(first, first + step)
            scores, place = inputs[:, some].contiguous() @ matrix.T, gradient[:, some]
            for run in range(runs):
                torch.softmax(scores[run], -1, out=place[run])
            # On a CPU, gather and scatter would copy a whole bfloat16 tensor to float32.
            right = ..., torch.arange(place.shape[1], device=target.device), target[some]
            losses[:, some] -= place[right].float().clamp(min=torch.finfo().tiny).log()
            if alpha:
                losses[:, some] += _add_divergence(scores, place, alpha)
            place[right] = (place[right].float() - (1 - smoothing)).to(place.dtype)
        context.save_for_backward(states, weight, mean_weight[:-1], gradient.flatten(0, 1))
        context.smoothing = smoothing
        return torch.as_tensor(losses.mean(0))

    @staticmethod
    def backward(context: Any, shares: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None, None]:
        # The bias stays apart here, since these products are a third slower at an odd width.
        states, weight, mean_weight, gradient = context.saved_tensors
        shares = (shares / len(states)).to(states.dtype).repeat(len(states))
        weighted, evenly = states.flatten(0, 1) * shares[:, None], context.smoothing / len(weight)
        of_states = (gradient @ weight).sub_(mean_weight, alpha=context.smoothing)
        of_weight = (gradient.T @ weighted).sub_(weighted.sum(0), alpha=evenly)
        of_bias = (shares @ gradient).sub_(shares.sum(), alpha=evenly)
        return of_states.mul_(shares[:, None]).view_as(states), of_weight, of_bias, None, None, None
