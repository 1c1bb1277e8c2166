"""The kind `joined`. `rescoring.py` has its model, and `joining.py` tunes that."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

from groundmt.btg.settings import RescoringSettings
from groundmt.runtime import InputError
from groundmt.settings.base import Name
from groundmt.storage.paths import Inputs, Paths, fill, in_path
from groundmt.systems.base import SystemSettings, Traits
from groundmt.systems.opened import NBestLists, RunOptions, Scenes, Tokens, TranslationSystem


class OpenedJoined(TranslationSystem):
    """Both parts, with the weights that join their scores."""

    copies_unknown_words = True

    def __init__(self, folder: Path, options: RunOptions) -> None:
        from groundmt.runtime.devices import choose_device
        from groundmt.systems.composite.rescoring import NEURAL, JoinedModel

        if options.search:
            raise InputError("A joined system has no beam to set: it was tuned on its own lists.")
        self.folder, self.device = folder / NEURAL, choose_device(options.device)
        self._model = JoinedModel.load(folder, options._replace(device=self.device))
        self.card, self.extractor = self._model.ovc.card, self._model.ovc.extractor
        self.hardware = self._model.ovc.hardware

    def _translate(self, sentences: list[Tokens], scenes: Scenes, nbest: int) -> NBestLists:
        return self._model.translate(sentences, scenes)


class JoinedSystem(SystemSettings):
    """A phrase-based system whose best translations a neural one rescores."""

    opened_as = OpenedJoined

    rescoring: RescoringSettings = RescoringSettings()
    btg: Name = "btg"
    """The phrase-based system whose translations a joined system rescores."""
    ovc: Name = "ovc"
    """The neural system that rescores them, which may have a filler."""

    @property
    def traits(self) -> Traits:
        return super().traits._replace(use_of_val="weights were tuned")

    def description(self) -> str:
        network = self.parts()[self._context.directed(self.ovc)].description()
        lists = f"The {self.rescoring.nbest} best translations of the phrase-based {self.btg}"
        return f"{lists}, rescored by {self.ovc}: {network[:1].lower()}{network[1:]}"

    def part_names(self) -> list[tuple[str, str]]:
        return [
            ("btg", self._context.directed(self.btg)),
            ("ovc", self._context.directed(self.ovc)),
        ]

    def inputs(self, paths: Paths) -> Inputs:
        names = self.part_names()
        return {kind: fill(paths.model, system=in_path(name)) for kind, name in names}

    @classmethod
    def notes(cls, systems: Mapping[str, Self]) -> Iterable[str]:
        for name, system in systems.items():
            lists = f"the {system.rescoring.nbest} best translations of {system.btg}"
            yield f"In {name}, {system.ovc} rescores {lists}."
