"""AdamW in mixed precision, over all trained weights as one vector."""

import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from groundmt.neural.base import TranslationNetwork
from groundmt.neural.settings import TrainingSettings


def as_one_vector(parameters: list[nn.Parameter]) -> Tensor:
    """Gather weights into one vector, of which they are views from now on."""
    vector = parameters_to_vector(parameters).detach()
    vector_to_parameters(vector, parameters)
    return vector


class Optimizer:
    """Makes the updates.

    Gradients come from `working`, a copy of the network in the chosen precision. Updates go to
    `weights`, in float32, since most are too small for bfloat16 to hold.
    """

    def __init__(self, network: TranslationNetwork, settings: TrainingSettings) -> None:
        self.working = network.in_precision(settings.precision)
        self._parameters = self.working.trained_parameters()
        self._working_weights = as_one_vector(self._parameters)
        self.weights = self._working_weights.float()
        self.weights.grad = self._gradient = torch.zeros_like(self.weights)
        self._gradients = self._gradient.split([p.numel() for p in self._parameters])
        self._clip = settings.clip
        self.adam = torch.optim.AdamW(
            [self.weights], betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True
        )

    def step(self, loss: Tensor, rate: float) -> None:
        """Make one update against the loss's gradient, clipped, at this learning rate."""
        gradients = torch.autograd.grad(loss, self._parameters, materialize_grads=True)
        for place, gradient in zip(self._gradients, gradients, strict=True):
            place.view_as(gradient).copy_(gradient)
        norm = self._gradient.dot(self._gradient).sqrt()
        self._gradient.mul_((self._clip / norm).clamp(max=1))
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        self._working_weights.copy_(self.weights)

    def set_weights(self, weights: Tensor) -> None:
        """Replace the weights, in float32 and in the working copy."""
        self._working_weights.copy_(self.weights.copy_(weights))
