"""The kind `ensemble`. `neural/ensemble/` has its network and its folder."""

from collections.abc import Iterable, Mapping
from typing import Self

from groundmt.neural.settings import SearchSettings
from groundmt.runtime.machine import Machine, TextSize
from groundmt.settings.base import Name, Settings
from groundmt.storage.paths import Inputs, Paths, fill, in_path
from groundmt.systems.base import SystemSettings
from groundmt.systems.neural import OpenedNeural


class EnsembleSystem(SystemSettings):
    """Several networks that translate as one."""

    opened_as, implied_by = OpenedNeural, "ensemble"

    ensemble: Name | tuple[Name, ...] = ()
    """The neural systems to [combine](building.md#ensembles), or one system for all its seeds."""
    search: SearchSettings = SearchSettings()

    @property
    def _is_of_seeds(self) -> bool:
        return len(self.part_names()) == 1

    def members(self) -> list[tuple[str, int | str]]:
        """Each member's system and seed. Several systems have the ensemble's own."""
        names = [name for _, name in self.part_names()]
        if not self._is_of_seeds:
            return [(name, "{seed}") for name in names]
        return [(name, seed) for name in names for seed in self._context.seeds]

    def member_names(self) -> list[str]:
        """The same, for a reader."""
        return [f"{name} seed {n}" if self._is_of_seeds else name for name, n in self.members()]

    def description(self) -> str:
        """Its members."""
        return f"An ensemble of {', '.join(self.member_names())}."

    def use_of_val(self) -> str:
        """That of its members."""
        return (
            "members' epochs were chosen"
            if any(p.use_of_val() for p in self._parts.values())
            else ""
        )

    def translating_seconds(self, text: TextSize, machine: Machine) -> float:
        """Those of all members."""
        return sum(
            self._parts[name].translating_seconds(text, machine) for name, _ in self.members()
        )

    def can_be(self, role: str) -> bool:
        """It does all that one network does."""
        return role == "ovc"

    def part_names(self) -> list[tuple[str, str]]:
        """Its members' systems."""
        names = [self.ensemble] if isinstance(self.ensemble, str) else self.ensemble
        return [("ovc", self._context.directed(name)) for name in names]

    def completed(self) -> Self:
        """It has the source that its members have."""
        first = next(iter(self._parts.values()), self)
        return self.model_copy(update={"degraded": self.degraded or first.degraded})

    def inputs(self, paths: Paths) -> Inputs:
        """Its members' models."""
        members = self.members()
        return {"members": [fill(paths.model, system=in_path(n), seed=seed) for n, seed in members]}

    def search_settings(self) -> Settings:
        """Those of the beam search."""
        return self.search

    def has_seeds(self) -> bool:
        """The seeds of one system make one ensemble, and so do stored models."""
        return not self._is_of_seeds and any(part.has_seeds() for part in self._parts.values())

    def problem(self) -> str | None:
        """What the config shows of members that do not fit. Their subwords show only later."""
        parts = self._parts.values()
        if len(self.members()) < 2 or (self._is_of_seeds and not all(p.has_seeds() for p in parts)):
            return "an ensemble needs several systems, or one with several `seeds`"
        if any(part.fills_masks for part in parts):
            return "a member cannot have a filler. Name the ensemble in `fill_for` instead"
        if len(seen := {part.regions() for part in parts if part.sees_pictures()}) > 1:
            return f"its members see different `regions` ({', '.join(sorted(seen))})"
        return None

    @classmethod
    def notes(cls, systems: Mapping[str, Self]) -> Iterable[str]:
        """Name each one's members."""
        for name, system in systems.items():
            yield f"{name} takes the mean probability of {', '.join(system.member_names())}."
