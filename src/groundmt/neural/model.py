"""A trained neural system and its folder."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import torch
from safetensors.torch import load_file, save

from groundmt.corpus.translation import Translation
from groundmt.grounding.embedding import Embedder
from groundmt.grounding.relevance import best_similarity, is_relevant
from groundmt.neural.base import FusingNetwork, TranslationNetwork
from groundmt.neural.batches import Example, Source
from groundmt.neural.layers import Attention
from groundmt.neural.network import Network
from groundmt.neural.pretrained.languages import LanguageMarks
from groundmt.neural.pretrained.network import PretrainedNetwork
from groundmt.neural.pretrained.subwords import PretrainedSubwords
from groundmt.neural.rescoring import log_probabilities, one_by_one
from groundmt.neural.search import forced_scores, search
from groundmt.neural.settings import NetworkSettings, SearchSettings
from groundmt.neural.subwords import SUBWORDS_FILE, SubwordCodec, Subwords
from groundmt.runtime import InputError
from groundmt.runtime.pretrained import load_translator, warn_of_other_revision
from groundmt.settings.base import Settings
from groundmt.storage import model_folder
from groundmt.vision.extractor import Extractor
from groundmt.vision.store import BLANK, Scene

_WEIGHTS = "weights.safetensors"


class HardMasking(Settings):
    """How to compute d (Eq. 8) for a new sentence."""

    model: str
    revision: str = ""
    gamma: float


class PretrainedOrigin(Settings):
    """The model of transformers that one of ours was made from."""

    name: str
    revision: str
    marks: LanguageMarks


class SeeingCard(model_folder.ModelCard):
    """What `model.json` holds of what a network or an ensemble sees of a picture."""

    extractor: Extractor | None
    feature_width: int
    hard_masking: HardMasking | None


class NeuralCard(SeeingCard):
    """What `model.json` holds for one network."""

    kind: Literal["ovc"] = "ovc"
    network: NetworkSettings
    pretrained: PretrainedOrigin | None = None
    """If it has one, the folder holds transformers' files too."""
    fades_in: bool = False
    """Whether its picture layers were added to a finished model."""


@dataclass
class SubwordModel:
    """A network or an ensemble with its subwords, which takes and gives words."""

    card: SeeingCard
    subwords: SubwordCodec
    network: TranslationNetwork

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

    def rescore(
        self,
        sentences: Sequence[list[str]],
        scenes: Sequence[Scene],
        lists: Iterable[Sequence[list[str]]],
    ) -> Iterator[list[float]]:
        """The log probability of each translation in each sentence's list."""
        sources = one_by_one(self.network, self._sources(sentences, scenes))
        for source, targets in zip(sources, lists, strict=True):
            yield log_probabilities(self.network, source, list(map(self.subwords.encode, targets)))

    def _sources(self, sentences: Sequence[list[str]], scenes: Sequence[Scene]) -> list[Source]:
        scenes = scenes or [BLANK] * len(sentences)
        width = self.card.feature_width
        for found in (scene.features.shape[1] for scene in scenes if scene.labels):
            if width and found != width:
                raise InputError(f"The model takes features {width} wide, not {found}.")
        return [
            Source(self.subwords.encode(tokens, "source"), scene.features, visible)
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
        masking = self.card.hard_masking
        assert masking
        embedder = Embedder(masking.model, str(self.network.device))
        warn_of_other_revision(masking.model, masking.revision)
        return embedder


@dataclass
class NeuralModel(SubwordModel):
    """One network with its subwords, and its folder."""

    card: NeuralCard
    network: FusingNetwork

    @classmethod
    def untrained(cls, card: NeuralCard, subwords: Subwords, code: Path | None = None) -> Self:
        """A model of the card's shape, with random weights. `code` is a user's fusion layer."""
        network = Network(len(subwords), card.feature_width, card.network, code, card.fades_in)
        return cls(card, subwords, network)

    @classmethod
    def around(cls, card: NeuralCard, model: Any, tokenizer: Any, code: Path | None = None) -> Self:
        """A model of the card's shape around one of transformers, whose own weights stay."""
        assert card.pretrained
        subwords = PretrainedSubwords(tokenizer, model.config, card.pretrained.marks, card)
        picture = card.feature_width, card.network, code, card.fades_in
        return cls(card, subwords, PretrainedNetwork(model, subwords, *picture))

    @classmethod
    def with_weights_of(
        cls, card: NeuralCard, folder: Path, code: Path | None, adds_layers: bool = False
    ) -> Self:
        """A model of the card's shape, with a folder's subwords and weights."""
        with model_folder.reading(folder):
            if card.pretrained:
                model = cls.around(card, *load_translator(str(folder), use_safetensors=True), code)
            else:
                model = cls.untrained(card, Subwords((folder / SUBWORDS_FILE).read_bytes()), code)
            weights = load_file(folder / _WEIGHTS)
            if not (adds_layers or weights.keys() == model.network.stored_weights().keys()):
                raise ValueError("its weights are not those of its network")
            model.network.load_state_dict(weights, strict=False)
        return model

    @classmethod
    def load(cls, folder: Path, trust_code: bool = False, device: str = "cpu") -> Self:
        """Open a model folder. A user's fusion layer in it runs only with `trust_code`."""
        card, code = NeuralCard.read(folder), folder / model_folder.FUSION_FILE
        if card.network.own_fusion and not trust_code:
            raise model_folder.untrusted(f"the fusion layer in {code}")
        # The first weights are random, and must not use up the caller's random numbers.
        with torch.random.fork_rng(devices=[]):
            model = cls.with_weights_of(card, folder, code)
        model.network.to(device)
        return model

    def save(self, folder: Path, copies: model_folder.Copies | None = None) -> None:
        """Write a model folder, with any further files to copy into it."""
        # After training, the weights share one buffer, which safetensors refuses.
        for parameter in self.network.parameters():
            parameter.data = parameter.data.clone()
        weights = {name: value.cpu() for name, value in self.network.stored_weights().items()}
        with self.card.writing(folder, copies) as new:
            self.subwords.save(new)
            self.network.save_backbone(new)
            (new / _WEIGHTS).write_bytes(save(weights))

    @torch.inference_mode()
    def attention(
        self, sentences: Sequence[list[str]], scenes: Sequence[Scene]
    ) -> list[list[list[float]]]:
        """For each word, its weight on each object. Empty if the fusion layer has none of ours."""
        layer, seen = getattr(self.network.fusion, "attention", None), []
        if not isinstance(layer, Attention):
            return [[] for _ in sentences]
        with layer.register_forward_pre_hook(lambda _, given: seen.append(layer.weights(*given))):
            for source in one_by_one(self.network, self._sources(sentences, scenes)):
                self.network.eval().encode(source)
        return [
            [
                weights[0, word.start : word.stop].mean(0).nan_to_num().tolist()
                for word in self.subwords.places(tokens, "source")
            ]
            for weights, tokens in zip(seen, sentences, strict=True)
        ]


def _translation(tokens: list[str], score: float) -> Translation:
    return Translation(tokens, score, {"ovc": score})
