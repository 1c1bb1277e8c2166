"""The kind `ensemble`. `neural/ensemble/` has its network and its folder."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from groundmt.neural.settings import SearchSettings
from groundmt.settings.base import Name
from groundmt.storage.paths import Inputs, Paths, fill, in_path
from groundmt.systems.base import SystemContext, SystemSettings, Traits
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
        """Each member's name, for a reader."""
        return [f"{name} seed {n}" if self._is_of_seeds else name for name, n in self.members()]

    def resolved(self, context: SystemContext, resolve: Callable[[str], SystemSettings]) -> Self:
        """An ensemble has the source that its members have."""
        first = next(iter(super().resolved(context, resolve).parts().values()), self)
        return self.model_copy(update={"degraded": self.degraded or first.degraded})

    @classmethod
    def keys_of_stored(cls, card: Mapping[str, Any], parts: list[str]) -> dict[str, Any]:
        return {"ensemble": parts}

    @property
    def traits(self) -> Traits:
        members = [part.traits for part in self._parts.values()]
        uses_val = any(each.use_of_val for each in members)
        return super().traits._replace(
            role="ovc",
            search=self.search,
            # The seeds of one system make one ensemble, and so do stored models.
            has_seeds=not self._is_of_seeds and any(each.has_seeds for each in members),
            use_of_val="members' epochs were chosen" if uses_val else "",
        )

    def description(self) -> str:
        return f"An ensemble of {', '.join(self.member_names())}."

    def part_names(self) -> list[tuple[str, str]]:
        names = [self.ensemble] if isinstance(self.ensemble, str) else self.ensemble
        return [("ovc", self._context.directed(name)) for name in names]

    def inputs(self, paths: Paths) -> Inputs:
        members = self.members()
        return {"members": [fill(paths.model, system=in_path(n), seed=seed) for n, seed in members]}

    def problem(self) -> str | None:
        """What the config shows of members that do not fit. Their subwords show only later."""
        parts = [part.traits for part in self._parts.values()]
        if len(self.members()) < 2 or (self._is_of_seeds and not all(p.has_seeds for p in parts)):
            return "an ensemble needs several systems, or one with several `seeds`"
        if any(part.fills_masks for part in self._parts.values()):
            return "a member cannot have a filler. Name the ensemble in `fill_for` instead"
        if len(seen := {part.regions for part in parts if part.sees_pictures}) > 1:
            return f"its members see different `regions` ({', '.join(sorted(seen))})"
        return None

    @classmethod
    def notes(cls, systems: Mapping[str, Self]) -> Iterable[str]:
        for name, system in systems.items():
            yield f"{name} takes the mean probability of {', '.join(system.member_names())}."
