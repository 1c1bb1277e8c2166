"""What a kind of system says of itself: once as settings, and once as an opened model folder.

The Snakefile reads this, and a phrase-based job must never load PyTorch. So each kind imports its
large libraries only when it opens a folder.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

from pydantic import PrivateAttr

from groundmt.btg.settings import GrammarSettings
from groundmt.corpus.translation import Translation
from groundmt.runtime.errors import InputError
from groundmt.settings.base import Settings
from groundmt.storage.paths import Inputs, Paths
from groundmt.vision.extractor import Extractor

if TYPE_CHECKING:
    from groundmt.storage.model_folder import ModelCard
    from groundmt.vision.store import Scene

Tokens = list[str]
NBestLists = Iterator[list[Translation]]


class RunOptions(NamedTuple):
    """How to run a model folder."""

    search: dict[str, object]
    """Those of the kind's search settings that differ from their defaults."""
    threads: int = 1
    device: str = "auto"
    trust_code: bool = False


class TranslationSystem(ABC):
    """An opened model folder, which translates tokens."""

    card: ModelCard
    folder: Path
    """That of the card. For a joined system, both are its neural part's."""
    extractor: Extractor | None = None
    """Where its objects come from; None if it looks at no picture."""
    device: str = "cpu"
    """Where its network runs, and its detector."""

    @abstractmethod
    def __init__(self, folder: Path, options: RunOptions) -> None: ...

    def translate(
        self, sentences: list[Tokens], scenes: list[Scene] | None = None, nbest: int = 1
    ) -> NBestLists:
        """Up to `nbest` distinct translations of each tokenised sentence. Empty stays empty."""
        filled = [index for index, tokens in enumerate(sentences) if tokens]
        their_scenes = [scenes[index] for index in filled] if scenes else []
        found = self._translate([sentences[index] for index in filled], their_scenes, nbest)
        for tokens in sentences:
            # Different subwords can spell the same text.
            distinct: dict[str, Translation] = {}
            for translation in next(found) if tokens else [Translation([], 0.0, {})]:
                distinct.setdefault(translation.text, translation)
            yield list(distinct.values())[:nbest]

    def trace(self, tokens: Tokens) -> str:
        """How the best translation was derived."""
        raise InputError("Only a phrase-based system has derivations to trace.")

    def force(
        self, sentences: list[Tokens], scenes: list[Scene], targets: list[Tokens]
    ) -> list[Translation]:
        """Score the given translations."""
        raise InputError("Only a neural system can score given translations.")

    @abstractmethod
    def _translate(self, sentences: list[Tokens], scenes: list[Scene], nbest: int) -> NBestLists:
        """Each sentence's translations, the best first. `scenes` is empty without pictures."""


class SystemSettings(Settings):
    """A system of the config. A kind's fields are the keys that it reads."""

    opened_as: ClassVar[type[TranslationSystem] | None] = None
    """What opens its model folder. None for a kind that has no model."""
    is_network: ClassVar[bool] = False
    """Whether it is one network, which has a learning curve and attention to show."""
    implied_by: ClassVar[str] = ""
    """A key that makes a system of this kind without `kind`."""

    degraded: bool = False
    """Train and test on the degraded source."""
    _parts: dict[str, SystemSettings] = PrivateAttr(default_factory=dict)

    def part_names(self) -> dict[str, str]:
        """The systems that it is made of, by the kind that each must have."""
        return {}

    def parts(self) -> dict[str, SystemSettings]:
        """Those systems' settings, by name. The config fills them in."""
        return self._parts

    def inputs(self, paths: Paths) -> Inputs:
        """What it is built from, beside the pairs and their pictures' objects."""
        return {}

    def regions(self) -> str:
        """What it sees of a picture, as a value of `network.regions`."""
        seen = (part.regions() for part in self._parts.values() if part.sees_pictures())
        return next(seen, "none")

    def sees_pictures(self) -> bool:
        """Whether it sees anything of a picture."""
        return self.regions() != "none"

    def sees_objects(self) -> bool:
        """Whether it sees a detector's objects, and not just the whole picture."""
        return self.regions() not in ("none", "image")

    def search_settings(self) -> Settings:
        """The settings that change its translations without changing its model."""
        return Settings()

    def derivation_grammar(self) -> GrammarSettings | None:
        """The grammar of its derivations, if it has any to show."""
        return None

    def has_seeds(self) -> bool:
        """Whether each seed gives another run."""
        return True

    def problem(self) -> str | None:
        """Why it cannot be built, if it cannot. This is asked only of the systems in tables."""
        return None

    @classmethod
    def notes(cls, systems: Mapping[str, Self]) -> Iterable[str]:
        """What a table says about its systems of this kind."""
        return ()
