"""The kind `joined`. `rescoring.py` has its model and its tuning."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field

from groundmt.btg.settings import PruningSettings
from groundmt.runtime import InputError
from groundmt.runtime.machine import Machine, TextSize
from groundmt.settings.base import Name, Settings
from groundmt.storage.paths import Inputs, Paths, fill, in_path
from groundmt.systems.base import SystemSettings
from groundmt.systems.opened import NBestLists, RunOptions, Scenes, Tokens, TranslationSystem


class RescoringSettings(Settings):
    """The lists that a joined system rescores. They are part of the model, as its weights are."""

    nbest: Annotated[int, Field(ge=1, le=1000)] = 300
    """Distinct phrase-based translations of each sentence."""
    pruning: PruningSettings = PruningSettings()
    """The search that finds them."""


class OpenedJoined(TranslationSystem):
    """Both parts, with the weights that join their scores."""

    copies_unknown_words = True

    def __init__(self, folder: Path, options: RunOptions) -> None:
        from groundmt.runtime.devices import choose_device
        from groundmt.systems.composite.rescoring import NEURAL, JoinedModel

        if options.search:
            raise InputError("A joined system has no beam to set: it was tuned on its own lists.")
        self.folder, self.device = folder / NEURAL, choose_device(options.device)
        self._model = JoinedModel.load(folder, options.trust_code, self.device)
        self.card, self.extractor = self._model.ovc.card, self._model.ovc.extractor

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

    def description(self) -> str:
        """Its parts, and what the network among them is."""
        network = self.parts()[self._context.directed(self.ovc)].description()
        lists = f"The {self.rescoring.nbest} best translations of the phrase-based {self.btg}"
        return f"{lists}, rescored by {self.ovc}: {network[:1].lower()}{network[1:]}"

    def use_of_val(self) -> str:
        """The weights that join its parts' scores."""
        return "weights were tuned"

    def building_seconds(self, train: TextSize, val: TextSize, machine: Machine) -> float:
        """Tuning costs little beside the lists of val."""
        return self.translating_seconds(val, machine)

    def translating_seconds(self, text: TextSize, machine: Machine) -> float:
        """A list's translations share most of their prefixes, so 300 cost about seven searches."""
        btg, ovc = (self.parts()[name] for _, name in self.part_names())
        searches = 0.6 + self.rescoring.nbest / 50
        return btg.translating_seconds(text, machine) + searches * ovc.translating_seconds(
            text, machine
        )

    def part_names(self) -> list[tuple[str, str]]:
        """One phrase-based system and one neural one."""
        return [
            ("btg", self._context.directed(self.btg)),
            ("ovc", self._context.directed(self.ovc)),
        ]

    def inputs(self, paths: Paths) -> Inputs:
        """Its parts' models, which have its seed."""
        names = self.part_names()
        return {kind: fill(paths.model, system=in_path(name)) for kind, name in names}

    @classmethod
    def notes(cls, systems: Mapping[str, Self]) -> Iterable[str]:
        """Name each one's parts."""
        for name, system in systems.items():
            lists = f"the {system.rescoring.nbest} best translations of {system.btg}"
            yield f"In {name}, {system.ovc} rescores {lists}."
