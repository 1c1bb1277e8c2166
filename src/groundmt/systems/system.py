"""A model folder of any kind, opened for translation."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from groundmt.corpus.translation import Translation
from groundmt.errors import InputError
from groundmt.model_folder import ModelCard, kind_of
from groundmt.settings.stages import PruningSettings, SearchSettings
from groundmt.threads import in_order
from groundmt.vision.extractor import Extractor
from groundmt.vision.store import BLANK, Scene

_Found = Iterator[list[Translation]]


class System(ABC):
    card: ModelCard
    folder: Path
    """That of the card. For a joined system, both are its neural part's."""
    extractor: Extractor | None = None
    """Where its objects come from; None if it looks at no picture."""
    device: str = "cpu"
    """Where its network runs, and its detector."""

    def translate(
        self, sentences: Sequence[list[str]], scenes: Sequence[Scene] | None = None, nbest: int = 1
    ) -> Iterator[list[Translation]]:
        """Up to `nbest` distinct translations of each tokenised sentence. Empty stays empty."""
        scenes = scenes or [BLANK] * len(sentences)
        filled = [index for index, tokens in enumerate(sentences) if tokens]
        found = self._translate([sentences[i] for i in filled], [scenes[i] for i in filled], nbest)
        for tokens in sentences:
            # Different subwords can spell the same text.
            distinct: dict[str, Translation] = {}
            for translation in next(found) if tokens else [Translation([], 0.0, {})]:
                distinct.setdefault(translation.text, translation)
            yield list(distinct.values())[:nbest]

    def trace(self, tokens: list[str]) -> str:
        """How the best translation was derived."""
        raise InputError("Only a phrase-based system has derivations to trace.")

    def force(
        self, sentences: list[list[str]], scenes: Sequence[Scene] | None, targets: list[list[str]]
    ) -> list[Translation]:
        """Score the given translations."""
        raise InputError("Only a neural system can score given translations.")

    @abstractmethod
    def _translate(self, sentences: list[list[str]], scenes: list[Scene], nbest: int) -> _Found: ...


# Each kind imports its own libraries, so that a phrase-based system never loads torch.
class _Neural(System):
    def __init__(
        self, folder: Path, search: dict[str, object], trust_code: bool, device: str
    ) -> None:
        from groundmt.neural.model import NeuralModel

        self._search = SearchSettings.parse(search)
        self._model, self.folder = NeuralModel.load(folder, trust_code, device), folder
        self.device = device
        self._model.network = self._model.network.in_precision(self._search.precision)
        self.card, self.extractor = self._model.card, self._model.card.extractor

    def _translate(self, sentences: list[list[str]], scenes: list[Scene], nbest: int) -> _Found:
        search = self._search.model_copy(update={"beam": max(self._search.beam, nbest)})
        return iter(self._model.translate(sentences, scenes, search))

    def force(
        self, sentences: list[list[str]], scenes: Sequence[Scene] | None, targets: list[list[str]]
    ) -> list[Translation]:
        scenes = scenes or [BLANK] * len(sentences)
        return self._model.force(sentences, scenes, targets, self._search)


class _PhraseBased(System):
    def __init__(self, folder: Path, search: dict[str, object], threads: int) -> None:
        from groundmt.btg.model import BtgModel

        self._search = PruningSettings.parse(search)
        self._model, self._threads = BtgModel.load(folder), threads
        self.card, self.folder = self._model.card, folder

    def _translate(self, sentences: list[list[str]], scenes: list[Scene], nbest: int) -> _Found:
        translate = partial(self._model.translate, pruning=self._search, nbest=nbest)
        return in_order(translate, sentences, self._threads)

    def trace(self, tokens: list[str]) -> str:
        return " ".join(map(str, self._model.derive(tokens, self._search)))


class _Joined(System):
    def __init__(
        self, folder: Path, search: dict[str, object], trust_code: bool, device: str
    ) -> None:
        from groundmt.systems.joined import NEURAL, JoinedModel

        if search:
            raise InputError("A joined system has no beam to set: it was tuned on its own lists.")
        self._model = JoinedModel.load(folder, trust_code, device)
        self.device = device
        neural, self.folder = self._model.ovc, folder / NEURAL
        neural.network = neural.network.in_precision("auto")
        self.card, self.extractor = neural.card, neural.card.extractor

    def _translate(self, sentences: list[list[str]], scenes: list[Scene], nbest: int) -> _Found:
        return self._model.translate(sentences, scenes)


def open_system(
    folder: Path,
    search: dict[str, object],
    threads: int = 1,
    device: str = "auto",
    trust_code: bool = False,
) -> System:
    """`search` holds those of the kind's search settings that differ from their defaults."""
    kind = kind_of(folder)
    if kind == "btg":
        return _PhraseBased(folder, search, threads)
    if kind not in ("ovc", "joined"):
        raise InputError(f"{folder} holds a model of the unknown kind '{kind}'. Upgrade groundmt.")
    from groundmt.devices import choose_device

    opened = _Neural if kind == "ovc" else _Joined
    return opened(folder, search, trust_code, choose_device(device))
