"""The joined system: OVC's log probability is one more feature of BTG's k-best translations."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import tee
from pathlib import Path
from typing import Literal, Self

from groundmt.btg.model import BtgModel
from groundmt.btg.settings import RescoringSettings
from groundmt.corpus.translation import Translation
from groundmt.storage import model_folder
from groundmt.systems.opened import RunOptions, Scenes, Tokens, TranslationSystem

PHRASE_BASED, NEURAL = "btg", "ovc"
"""The parts' subfolders. The second also names the feature."""


class JoinedCard(model_folder.ModelCard):
    """What `model.json` holds for a joined system."""

    kind: Literal["joined"] = "joined"
    rescoring: RescoringSettings
    weights: dict[str, float]


@dataclass
class JoinedModel:
    """A phrase-based model, the network that rescores its lists, and their weights."""

    card: JoinedCard
    btg: BtgModel
    ovc: TranslationSystem

    @classmethod
    def load(cls, folder: Path, options: RunOptions) -> Self:
        """Open a model folder, with its two parts."""
        card = JoinedCard.read(folder)
        btg = BtgModel.load(folder / PHRASE_BASED)
        with model_folder.reading(folder):
            if card.weights.keys() != {*btg.card.weights, NEURAL}:
                raise ValueError("its weights are not those of its parts")
        return cls(card, btg, options.open_part(folder / NEURAL))

    def translate(self, sentences: list[Tokens], scenes: Scenes) -> Iterator[list[Translation]]:
        """Each sentence's whole list, the best first. No sentence may be empty."""
        settings = self.card.rescoring
        lists, copies = tee(
            self.btg.translate(tokens, settings.pruning, settings.nbest) for tokens in sentences
        )
        targets = ([translation.tokens for translation in found] for found in copies)
        for found, scores in zip(lists, self.ovc.rescore(sentences, scenes, targets), strict=True):
            yield sorted(map(self._rescored, found, scores), key=lambda each: -each.score)

    def _rescored(self, translation: Translation, log_probability: float) -> Translation:
        features = {**translation.features, NEURAL: log_probability}
        score = sum(weight * features[name] for name, weight in self.card.weights.items())
        return Translation(translation.tokens, score, features)
