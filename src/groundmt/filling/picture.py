"""Scores each candidate word for a mask against the picture.

A mask has two vectors, its "looks": the whole picture, and an attention-weighted mean of the views.
Each is compared with each word in each prompt. SigLIP has learned that comparison from far more
captions than we have, so these layers learn only where to attend and how to weigh the results.
"""

import math
from collections.abc import Iterable
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from groundmt.runtime import InputError
from groundmt.vision.store import Scene

_LOOKS, _HINT_WIDTH, _LOOK_DROPOUT = 2, 128, 0.3
_MATCH_SCALE, _ATTENTION_SCALE = 50.0, 10.0
"""SigLIP's cosines are small, so they are multiplied by these to serve as logits."""


class PictureScorer(nn.Module):
    """The filler's layers for the picture. `states` are the masks' states, [masks, width]."""

    words: Tensor
    """[candidates, prompts, width]: unit vectors, less the mean of each prompt's."""
    mean_views: Tensor
    """[views, width]: the mean unit vector of each view over the training pictures."""

    def __init__(self, state_width: int, words: Tensor, mean_views: Tensor) -> None:
        super().__init__()
        self.register_buffer("words", words)
        self.register_buffer("mean_views", mean_views)
        (views, width), prompts = mean_views.shape, words.shape[1]
        self.query = _from_zero(state_width, width)
        self.places = _from_zero(state_width, views)
        self.trust = _from_zero(state_width, prompts * _LOOKS)
        self.from_looks = nn.Linear(_LOOKS * width, _HINT_WIDTH)
        self.from_state = nn.Linear(state_width, _HINT_WIDTH)
        self.to_state = _from_zero(_HINT_WIDTH, state_width)
        self.dropout = nn.Dropout(_LOOK_DROPOUT)

    @classmethod
    def centred_on(cls, state_width: int, words: Tensor, scenes: Iterable[Scene]) -> Self:
        """Build a scorer that subtracts the mean word and view, leaving what sets each apart."""
        seen = [scene.features for scene in scenes if scene.labels]
        if not seen:
            raise InputError("No training picture could be read, so the filler would see nothing.")
        views = (_unit(torch.from_numpy(np.asarray(each)).float()) for each in seen)
        mean_views = sum(views, torch.zeros(seen[0].shape)) / len(seen)
        return cls(state_width, _unit(words) - _unit(words).mean(0), mean_views)

    def look(self, states: Tensor, sentences: Tensor, views: Tensor) -> Tensor:
        """Each mask's looks, [masks, 2, width]; 0 with no picture. `sentences` indexes `views`."""
        is_seen = views[:, :1].any(-1, keepdim=True)
        own = ((_unit(views) - self.mean_views) * is_seen)[sentences]
        affinity = _ATTENTION_SCALE * self.query(states)[:, None] @ own.mT
        weights = (affinity + self.places(states)[:, None]).softmax(-1)
        return torch.cat([own[:, :1], weights @ own], 1)

    def match(self, states: Tensor, looks: Tensor) -> Tensor:
        """[masks, candidates]: a weighted mean of the products of each look with each prompt."""
        trust: Tensor = 1 + self.trust(states).unflatten(-1, (-1, _LOOKS))
        products = (trust @ looks).flatten(1) @ self.words.flatten(1).T
        return _MATCH_SCALE * products / trust.shape[1] / _LOOKS

    def hint(self, states: Tensor, looks: Tensor) -> Tensor:
        """A residual for the states. It learns what the prompts miss, such as "girl" or "woman"."""
        seen = looks.flatten(1) * math.sqrt(looks.shape[-1])
        hidden = functional.gelu(self.from_looks(self.dropout(seen)) + self.from_state(states))
        return torch.as_tensor(self.to_state(hidden) * seen.any(-1, keepdim=True))


def _unit(vectors: Tensor) -> Tensor:
    return functional.normalize(vectors, dim=-1)


def _from_zero(inputs: int, outputs: int) -> nn.Linear:
    """A linear layer that starts at zero, and so has no effect until it is trained."""
    layer = nn.Linear(inputs, outputs)
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer
