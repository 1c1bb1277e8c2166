"""The kind `external`."""

from collections.abc import Iterable, Mapping
from typing import Self

from groundmt.storage.paths import Inputs, Paths, users_path
from groundmt.systems.base import SystemSettings, Traits


class ExternalSystem(SystemSettings):
    """Another toolkit's system, of which we have only the translations."""

    implied_by, has_model = "outputs", False

    outputs: str | None = None
    """Another toolkit's translations, as a pattern with `{split}`, `{lang}` or `{seed}`."""

    @property
    def traits(self) -> Traits:
        return Traits(has_seeds="{seed}" in (self.outputs or ""))

    def description(self) -> str:
        return f"Another toolkit's translations, from {self.outputs}."

    def inputs(self, paths: Paths) -> Inputs:
        return {"given": self.named_paths()[0]}

    def named_paths(self) -> list[str]:
        return [users_path(self.outputs or "")]

    @classmethod
    def notes(cls, systems: Mapping[str, Self]) -> Iterable[str]:
        for name, system in systems.items():
            yield f"{name} is not from groundmt: its translations are those in {system.outputs}."
