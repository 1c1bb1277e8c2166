"""What an opened model folder of any kind can do.

The Snakefile reads this, and a phrase-based job must never load PyTorch. So each kind imports its
large libraries only when it opens a folder.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from groundmt.corpus.translation import Translation, distinct
from groundmt.runtime import InputError
from groundmt.vision.extractor import Extractor

if TYPE_CHECKING:
    from groundmt.storage.model_folder import ModelCard
    from groundmt.vision.store import Scene

Tokens = list[str]
Scenes = list["Scene"]
NBestLists = Iterator[list[Translation]]


class RunOptions(NamedTuple):
    """How to run a model folder."""

    search: dict[str, object]
    """The search settings that differ from the kind's defaults."""
    threads: int = 1
    device: str = "auto"
    trust_code: bool = False
    opener: Callable[[Path, RunOptions], TranslationSystem] | None = None
    """`open_system` puts itself here, since the kinds that it lists cannot import it."""

    def open_part(self, folder: Path) -> TranslationSystem:
        """Open a part of a model, which may be of any kind, with the same options."""
        assert self.opener
        return self.opener(folder, self)


class TranslationSystem(ABC):
    """An opened model folder, which translates tokens."""

    card: ModelCard
    folder: Path
    """Where the card lies. A joined system has the card and the folder of its neural part."""
    extractor: Extractor | None = None
    """Where its objects come from; None if it looks at no picture."""
    device: str = "cpu"
    """Where its network runs, and its detector."""
    hardware: Mapping[str, Any] = {}
    """What it really runs with, as the fields of `storage.provenance.Hardware`."""
    copies_unknown_words: bool = False
    can_force: bool = False

    @abstractmethod
    def __init__(self, folder: Path, options: RunOptions) -> None: ...

    def translate(
        self, sentences: list[Tokens], scenes: Scenes | None = None, nbest: int = 1
    ) -> NBestLists:
        """Up to `nbest` distinct translations of each tokenised sentence. Empty stays empty."""
        filled = [index for index, tokens in enumerate(sentences) if tokens]
        their_scenes = [scenes[index] for index in filled] if scenes else []
        found = self._translate([sentences[index] for index in filled], their_scenes, nbest)
        for tokens in sentences:
            # Different subwords can spell the same text.
            yield distinct(next(found))[:nbest] if tokens else [Translation([], 0.0, {})]

    def trace(self, tokens: Tokens) -> str:
        """How the best translation was derived."""
        raise InputError("Only a phrase-based system has derivations to trace.")

    def force(
        self, sentences: list[Tokens], scenes: Scenes, targets: list[Tokens]
    ) -> list[Translation]:
        """Score the given translations."""
        raise InputError("Only a neural system can score given translations.")

    def rescore(
        self, sentences: list[Tokens], scenes: Scenes, lists: Iterable[list[Tokens]]
    ) -> Iterator[list[float]]:
        """The log probability of each translation in each sentence's list."""
        raise InputError("Only a neural system can score given translations.")

    @abstractmethod
    def _translate(self, sentences: list[Tokens], scenes: Scenes, nbest: int) -> NBestLists:
        """Each sentence's translations, the best first. `scenes` is empty without pictures."""
