"""The kind `filled`. `filled_folder.py` has its folder, and the package `filling` its filler."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Self

from groundmt.corpus.translation import Translation
from groundmt.settings.base import Name
from groundmt.storage.paths import Inputs, Paths, fill, in_path
from groundmt.systems.base import ANY_KIND, MASKING_KEYS, SystemSettings, Traits
from groundmt.systems.opened import NBestLists, RunOptions, Scenes, Tokens, TranslationSystem
from groundmt.vision.detectors.views import VIEWS


class OpenedFilled(TranslationSystem):
    """A filler, and the translator that is given its sentences."""

    def __init__(self, folder: Path, options: RunOptions) -> None:
        from groundmt.runtime.devices import choose_device
        from groundmt.systems.composite.filled_folder import TRANSLATOR, FilledCard, read_filler

        self.folder, self.device = folder, choose_device(options.device)
        self.card = card = FilledCard.read(folder)
        self._filler, self.extractor = read_filler(folder, self.device), card.extractor
        self._translator = options.open_part(folder / TRANSLATOR)
        self.copies_unknown_words = self._translator.copies_unknown_words
        self.can_force, self.hardware = self._translator.can_force, self._translator.hardware

    def _translate(self, sentences: list[Tokens], scenes: Scenes, nbest: int) -> NBestLists:
        return self._translator.translate(self._filler.fill(sentences, scenes), None, nbest)

    def force(
        self, sentences: list[Tokens], scenes: Scenes, targets: list[Tokens]
    ) -> list[Translation]:
        return self._translator.force(self._filler.fill(sentences, scenes), [], targets)

    def rescore(
        self, sentences: list[Tokens], scenes: Scenes, lists: Iterable[list[Tokens]]
    ) -> Iterator[list[float]]:
        return self._translator.rescore(self._filler.fill(sentences, scenes), [], lists)


class FilledSystem(SystemSettings):
    """A filler that guesses the masked words, and a translator of ordinary text."""

    opened_as, implied_by, fills_masks = OpenedFilled, "fill_for", True

    fill_for: Name | None = None
    """The text-only system that translates once a [filler](filling.md) has replaced the masks."""
    fill_from: Literal["picture", "text"] = "picture"
    """What the filler goes by: the text and the picture, or the text alone."""

    @property
    def _translator(self) -> SystemSettings:
        (translator,) = self._parts.values()
        return translator

    @classmethod
    def keys_of_stored(cls, card: Mapping[str, Any], parts: list[str]) -> dict[str, Any]:
        return {"fill_for": parts[0], "fill_from": "picture" if card["extractor"] else "text"}

    @property
    def traits(self) -> Traits:
        translator = self._translator.traits
        return translator._replace(
            role="ovc" if translator.can_be("ovc") else "",
            regions=VIEWS if self.fill_from == "picture" else "none",
            grammar=None,
            runs_network=True,
            has_seeds=True,
            # The filler is trained on masks, even if it is then given none.
            corpus_keys=(*MASKING_KEYS, "filler"),
        )

    def description(self) -> str:
        seen = "the text and the picture" if self.traits.sees_pictures else "the text alone"
        own = self._translator.description()
        return f"Masks are filled from {seen}, for {self.fill_for}: {own[:1].lower()}{own[1:]}"

    def part_names(self) -> list[tuple[str, str]]:
        return [(ANY_KIND, self._context.directed(self.fill_for or ""))]

    def inputs(self, paths: Paths) -> Inputs:
        ((_, name),) = self.part_names()
        return {
            "filler": fill(paths.filler, sight=self.fill_from),
            "translator": fill(paths.model, system=in_path(name)),
        }

    def problem(self) -> str | None:
        if not self._translator.has_model or self._translator.traits.sees_pictures:
            return (
                f"`fill_for` takes a system with a text-only model, and '{self.fill_for}' is none"
            )
        if self._translator.degraded:
            return f"the filler leaves no mask, so '{self.fill_for}' must not be degraded"
        if self._context.backwards:
            return "a filler knows only the source, so it cannot be trained backwards"
        return None

    @classmethod
    def notes(cls, systems: Mapping[str, Self]) -> Iterable[str]:
        for name, system in systems.items():
            if system.degraded:
                yield f"In {name}, a filler replaces the masks, and {system.fill_for} translates."
            else:
                yield f"{name} is given no mask to fill, so it translates as {system.fill_for}."
