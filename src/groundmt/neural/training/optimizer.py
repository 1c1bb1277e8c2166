"""AdamW in mixed precision, over all trained weights as one vector. Muon may take the matrices."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from groundmt.neural.base import TranslationNetwork
from groundmt.neural.settings import TrainingSettings
from groundmt.neural.training.muon import Muon


def as_one_vector(parameters: list[nn.Parameter]) -> Tensor:
    """Gather weights into one vector, of which they are views from now on."""
    vector = parameters_to_vector(parameters).detach()
    vector_to_parameters(vector, parameters)
    return vector


def inner_matrices(network: nn.Module) -> set[Tensor]:
    """The weights of its linear layers, except an output layer that is also its embeddings."""
    layers = list(network.modules())
    linear = {layer.weight for layer in layers if isinstance(layer, nn.Linear)}
    return linear - {layer.weight for layer in layers if isinstance(layer, nn.Embedding)}


class Optimizer:
    """Makes the updates.

    Gradients come from `working`, a copy of the network in the chosen precision. Updates go to
    `weights`, in float32, since most are too small for bfloat16 to hold.
    """

    def __init__(self, network: TranslationNetwork, settings: TrainingSettings) -> None:
        self.working, self._settings = network.in_precision(settings.precision), settings
        self._parameters = self.working.trained_parameters()
        self._working_weights = as_one_vector(self._parameters)
        self.weights = self._working_weights.float()
        self.weights.grad = self._gradient = torch.zeros_like(self.weights)
        self._gradients = self._views_of(self._gradient)

        matrices, weights = inner_matrices(self.working), self._views_of(self.weights)
        places = [place for place, each in enumerate(self._parameters) if each in matrices]
        self._decayed = [weights[place] for place in places if settings.decay_only_matrices]
        places = places if settings.optimizer == "muon" else []
        self._muons_gradients = [self._gradients[place] for place in places]
        self._muon = Muon([weights[place] for place in places], self._muons_gradients)
        decay = 0 if settings.decay_only_matrices else settings.weight_decay
        self.adam = torch.optim.AdamW(
            [self.weights], betas=(0.9, 0.98), weight_decay=decay, fused=True
        )

    def _views_of(self, vector: Tensor) -> list[Tensor]:
        parts = vector.split([parameter.numel() for parameter in self._parameters])
        return [part.view_as(like) for part, like in zip(parts, self._parameters, strict=True)]

    def step(self, loss: Tensor, rate: float) -> None:
        """Make one update against the loss's gradient, clipped, at this learning rate."""
        gradients = torch.autograd.grad(loss, self._parameters, materialize_grads=True)
        for place, gradient in zip(self._gradients, gradients, strict=True):
            place.copy_(gradient)
        norm = self._gradient.dot(self._gradient).sqrt()
        self._gradient.mul_((self._settings.clip / norm).clamp(max=1))
        for matrix in self._decayed:
            matrix.mul_(1 - rate * self._settings.weight_decay)
        self._muon.step(rate)
        for gradient in self._muons_gradients:  # Adam does not move what has never had one.
            gradient.zero_()
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        self._working_weights.copy_(self.weights)

    def set_weights(self, weights: Tensor) -> None:
        """Replace the weights, in float32 and in the working copy."""
        self._working_weights.copy_(self.weights.copy_(weights))

    def state_dict(self) -> dict[str, Any]:
        """The moments of Adam and Muon, for a checkpoint."""
        return {"adam": self.adam.state_dict(), "muon": self._muon.momenta}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from a checkpoint's `state_dict`."""
        self.adam.load_state_dict(state["adam"])
        for own, saved in zip(self._muon.momenta, state["muon"], strict=True):
            own.copy_(saved)
