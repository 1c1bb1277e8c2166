"""A filler with its words, and its file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor

from groundmt.corpus.text.tokens import is_mask
from groundmt.filling.network import STATE_WIDTH, FillerNetwork
from groundmt.filling.picture import PictureScorer
from groundmt.filling.settings import FillerShape
from groundmt.runtime import InputError
from groundmt.settings.base import Settings
from groundmt.storage.files import written_atomically
from groundmt.vision.extractor import Extractor
from groundmt.vision.store import BLANK, Scene

_CARD, _UNKNOWN, _TOKENS_AT_ONCE = "groundmt", 0, 2000


class FillerCard(Settings):
    """What a filler's file holds beside its weights."""

    shape: FillerShape
    known: list[str]
    """The input vocabulary of words and masks. Its ids start at 1."""
    candidates: list[str]
    extractor: Extractor | None = None
    """The source of the pictures' views; None for a text-only filler."""


@dataclass
class Filler:
    """Puts the likeliest word in the place of each mask."""

    card: FillerCard
    network: FillerNetwork

    @classmethod
    def untrained(cls, card: FillerCard) -> Self:
        """A filler with random weights, and with no layers for the picture yet."""
        return cls(card, FillerNetwork(1 + len(card.known), len(card.candidates), card.shape))

    @classmethod
    def load(cls, file: Path, device: str = "cpu") -> Self:
        """Open a filler's file."""
        with safe_open(file, "pt") as opened:
            card = FillerCard.model_validate_json(opened.metadata()[_CARD])
        weights = load_file(file)
        # Initialisation draws random numbers, which must not disturb the caller's generator.
        with torch.random.fork_rng(devices=[]):
            filler = cls.untrained(card)
            if card.extractor:
                fixed = weights["picture.words"], weights["picture.mean_views"]
                filler.network.picture = PictureScorer(STATE_WIDTH, *fixed)
        filler.network.load_state_dict(weights)
        filler.network.to(device)
        return filler

    def save(self, file: Path) -> None:
        """Write the weights, with the card as their metadata."""
        weights = {name: value.cpu().clone() for name, value in self.network.state_dict().items()}
        with written_atomically(file) as new:
            new.write_bytes(save(weights, {_CARD: self.card.model_dump_json()}))

    @torch.inference_mode()
    def fill(self, sentences: Sequence[list[str]], scenes: Sequence[Scene]) -> list[list[str]]:
        """The sentences with a word for each mask. `scenes` is empty without pictures."""
        self.network.eval()
        filled, scenes = list(sentences), scenes or [BLANK] * len(sentences)
        for batch in batches_of_one_length(sentences, range(len(sentences)), _TOKENS_AT_ONCE):
            scores = self.scores([sentences[i] for i in batch], [scenes[i] for i in batch])
            words = (self.card.candidates[best] for best in scores.argmax(-1).tolist())
            for index in batch:
                filled[index] = [next(words) if is_mask(t) else t for t in sentences[index]]
        return filled

    def scores(self, sentences: Sequence[list[str]], scenes: Sequence[Scene]) -> Tensor:
        """Each candidate's score for each mask, [masks, candidates], in sentences of one length."""
        device = self.network.output.weight.device
        ids = [[self._ids.get(token, _UNKNOWN) for token in tokens] for tokens in sentences]
        masked = [list(map(is_mask, tokens)) for tokens in sentences]
        views = self._views(scenes).to(device) if self.network.picture else None
        given = torch.tensor(ids, device=device), torch.tensor(masked, device=device)
        return torch.as_tensor(self.network(*given, views))

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.card.known, 1)}

    def _views(self, scenes: Sequence[Scene]) -> Tensor:
        """[sentences, views, width]. A sentence with no picture has zeros."""
        assert self.network.picture
        shape = tuple(self.network.picture.mean_views.shape)
        views = np.zeros((len(scenes), *shape), np.float16)
        for row, scene in enumerate(scenes):
            if scene.labels and scene.features.shape != shape:
                raise InputError(f"The filler takes {shape} features, not {scene.features.shape}.")
            if scene.labels:
                views[row] = scene.features
        return torch.from_numpy(views).float()


def batches_of_one_length(
    sentences: Sequence[list[str]], order: Iterable[int], tokens: int
) -> Iterator[list[int]]:
    """Batch the indices of the sentences that have a mask, by length, so that none is padded."""
    by_length = defaultdict(list)
    for index in order:
        if any(map(is_mask, sentences[index])):
            by_length[len(sentences[index])].append(index)
    for length, indices in by_length.items():
        size = max(1, tokens // length)
        yield from (indices[start : start + size] for start in range(0, len(indices), size))
