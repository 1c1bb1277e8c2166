"""A model folder of either kind, opened for translation."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from groundmt.corpus.translation import Translation
from groundmt.errors import InputError
from groundmt.model_folder import ModelCard, kind_of
from groundmt.settings.stages import PruningSettings, SearchSettings
from groundmt.vision.extractor import Extractor
from groundmt.vision.store import BLANK, Scene

_Found = list[list[Translation]]


class System(ABC):
    card: ModelCard
    extractor: Extractor | None = None
    """Where its objects come from; None if it looks at no picture."""

    def translate(
        self, sentences: Sequence[list[str]], scenes: Sequence[Scene] | None = None, nbest: int = 1
    ) -> list[list[Translation]]:
        """Up to `nbest` distinct translations of each tokenised sentence. Empty stays empty."""
        scenes = scenes or [BLANK] * len(sentences)
        filled = [index for index, tokens in enumerate(sentences) if tokens]
        found = self._translate([sentences[i] for i in filled], [scenes[i] for i in filled], nbest)
        results = [[Translation([], 0.0, {})] for _ in sentences]
        for index, translations in zip(filled, found, strict=True):
            # Different subwords can spell the same text.
            distinct: dict[str, Translation] = {}
            for translation in translations:
                distinct.setdefault(translation.text, translation)
            results[index] = list(distinct.values())[:nbest]
        return results

    def trace(self, sentences: Sequence[list[str]]) -> list[str]:
        """How each best translation was derived."""
        raise InputError("Only a phrase-based system has derivations to trace.")

    @abstractmethod
    def _translate(self, sentences: list[list[str]], scenes: list[Scene], nbest: int) -> _Found: ...


# Each kind imports its own libraries, so that a phrase-based system never loads torch.
class _Neural(System):
    def __init__(self, folder: Path, search: dict[str, object]) -> None:
        from groundmt.neural.model import NeuralModel

        self._search = SearchSettings.parse(search)
        self._model = NeuralModel.load(folder)
        self.card, self.extractor = self._model.card, self._model.card.extractor

    def _translate(self, sentences: list[list[str]], scenes: list[Scene], nbest: int) -> _Found:
        search = self._search.model_copy(update={"beam": max(self._search.beam, nbest)})
        return self._model.translate(sentences, scenes, search)


class _PhraseBased(System):
    def __init__(self, folder: Path, search: dict[str, object], threads: int) -> None:
        from groundmt.btg.model import BtgModel

        self._search = PruningSettings.parse(search)
        self._model, self._threads = BtgModel.load(folder), threads
        self.card = self._model.card

    def _translate(self, sentences: list[list[str]], scenes: list[Scene], nbest: int) -> _Found:
        return self._model.translate(sentences, self._search, nbest, self._threads)

    def trace(self, sentences: Sequence[list[str]]) -> list[str]:
        return [self._model.trace(tokens, self._search) if tokens else "" for tokens in sentences]


def open_system(folder: Path, search: dict[str, object], threads: int = 1) -> System:
    """`search` holds those of the kind's search settings that differ from their defaults."""
    kind = kind_of(folder)
    if kind == "ovc":
        return _Neural(folder, search)
    if kind == "btg":
        return _PhraseBased(folder, search, threads)
    raise InputError(f"{folder} holds a model of the unknown kind '{kind}'. Upgrade groundmt.")
