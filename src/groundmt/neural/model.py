"""A trained neural system and its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from safetensors.torch import load_file, save

from groundmt import model_folder
from groundmt.corpus.translation import Translation
from groundmt.devices import best_device
from groundmt.errors import InputError
from groundmt.grounding.embedding import Embedder
from groundmt.grounding.relevance import best_similarity, is_relevant
from groundmt.neural.batches import Example, Source
from groundmt.neural.network import Network
from groundmt.neural.search import forced_scores, search
from groundmt.neural.subwords import Subwords
from groundmt.settings.base import Settings
from groundmt.settings.stages import NetworkSettings, SearchSettings
from groundmt.vision.extractor import Extractor
from groundmt.vision.store import Scene

_WEIGHTS, _SUBWORDS = "weights.safetensors", "subwords.model"


class HardMasking(Settings):
    """How to compute d (Eq. 8) for a new sentence."""

    model: str
    gamma: float


class NeuralCard(model_folder.ModelCard):
    kind: Literal["ovc"] = "ovc"
    network: NetworkSettings
    extractor: Extractor | None
    feature_width: int
    hard_masking: HardMasking | None


@dataclass
class NeuralModel:
    card: NeuralCard
    subwords: Subwords
    network: Network

    @classmethod
    def untrained(cls, card: NeuralCard, subwords: Subwords) -> Self:
        network = Network(len(subwords), card.feature_width, card.network)
        return cls(card, subwords, network.to(best_device()))

    @classmethod
    def load(cls, folder: Path) -> Self:
        card = NeuralCard.read(folder)
        with model_folder.reading(folder):
            model = cls.untrained(card, Subwords((folder / _SUBWORDS).read_bytes()))
            model.network.load_state_dict(load_file(folder / _WEIGHTS))
        return model

    def save(self, folder: Path) -> None:
        # After training, the weights share one buffer, which safetensors refuses.
        weights = {
            name: value.to("cpu", copy=True) for name, value in self.network.state_dict().items()
        }
        with self.card.writing(folder) as new:
            (new / _SUBWORDS).write_bytes(self.subwords.serialized)
            (new / _WEIGHTS).write_bytes(save(weights))

    def translate(
        self, sentences: Sequence[list[str]], scenes: Sequence[Scene], settings: SearchSettings
    ) -> list[list[Translation]]:
        """Each sentence's translations, the best first."""
        return [
            [_translation(self.subwords.decode(ids), score) for ids, score in hypotheses]
            for hypotheses in search(self.network, self._sources(sentences, scenes), settings)
        ]

    def force(
        self,
        sentences: Sequence[list[str]],
        scenes: Sequence[Scene],
        targets: Sequence[list[str]],
        settings: SearchSettings,
    ) -> list[Translation]:
        """The targets, with the scores that the search would give them."""
        sources = self._sources(sentences, scenes)
        examples = list(map(Example, sources, map(self.subwords.encode, targets)))
        return list(map(_translation, targets, forced_scores(self.network, examples, settings)))

    def _sources(self, sentences: Sequence[list[str]], scenes: Sequence[Scene]) -> list[Source]:
        for scene in scenes:
            if scene.labels and self.card.feature_width not in (0, scene.features.shape[1]):
                raise InputError(
                    f"The model takes features {self.card.feature_width} wide, "
                    f"not {scene.features.shape[1]}."
                )
        return [
            Source(self.subwords.encode(tokens), scene.features, visible)
            for tokens, scene, visible in zip(
                sentences, scenes, self._visible(sentences, scenes), strict=True
            )
        ]

    def _visible(
        self, sentences: Sequence[list[str]], scenes: Sequence[Scene]
    ) -> Sequence[list[bool] | None]:
        """Hard masking's d, from the text as given: the original words would leak through it."""
        if self.card.hard_masking is None:
            return [None] * len(sentences)
        labels = [scene.labels for scene in scenes]
        vectors = self._embedder.embed(word for words in (*sentences, *labels) for word in words)
        return [
            is_relevant(
                best_similarity(vectors[names], vectors[tokens]), self.card.hard_masking.gamma
            ).tolist()
            for tokens, names in zip(sentences, labels, strict=True)
        ]

    @cached_property
    def _embedder(self) -> Embedder:
        assert self.card.hard_masking
        return Embedder(self.card.hard_masking.model)


def _translation(tokens: list[str], score: float) -> Translation:
    return Translation(tokens, score, {"ovc": score})
