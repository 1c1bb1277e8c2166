"""The kind `stored`. `importing.py` has the stage that checks and copies its folder."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import PrivateAttr

from groundmt.btg.settings import PruningSettings
from groundmt.neural.settings import SearchSettings
from groundmt.runtime import InputError
from groundmt.storage.paths import Inputs, Paths, existing, users_path
from groundmt.systems.base import ANY_KIND, SystemContext, SystemSettings, Traits


class StoredSystem(SystemSettings):
    """A finished model folder of any kind."""

    implied_by = "model"

    model: str | None = None
    """A finished model folder, which may hold `{lang}` or `{seed}`."""
    trust_code: bool = False
    """Run the fusion layer that the `model` holds."""
    search: SearchSettings = SearchSettings()
    pruning: PruningSettings = PruningSettings()
    _held: SystemSettings | None = PrivateAttr(None)
    """The model in the folder, as a system of its own kind. None if that cannot be read."""

    def resolved(self, context: SystemContext, resolve: Callable[[str], SystemSettings]) -> Self:
        """A model that was trained on a degraded source is given one."""
        self._context = context
        for folder in existing(*self.named_paths()):
            with suppress(InputError):  # The job that copies the folder will name the fault.
                self._held = held = self._as_its_kind(Path(folder))
                return self.model_copy(update={"degraded": self.degraded or held.degraded})
        return self

    def named_paths(self) -> list[str]:
        return [users_path(self.model or "")]

    def idle(self) -> dict[str, str]:
        """The settings of a search that the stored model does not run."""
        why = f"the stored model is of the kind {self.stored_kind}"
        unused = (name for name in ("search", "pruning") if self._held and not self._runs(name))
        return {f"{name}.{key}": why for name in unused for key, _ in getattr(self, name)}

    def _runs(self, search: str) -> bool:
        return type(self.traits.search) is type(getattr(self, search))

    def _as_its_kind(self, folder: Path) -> SystemSettings:
        from groundmt.storage.model_folder import part_folders, read_card, reading

        card, context = read_card(folder), self._context._replace(backwards=False)
        with reading(folder):
            parts = {part.name: self._as_its_kind(part) for part in part_folders(folder)}
            kind = context.kinds[card["kind"]]
            keys = kind.keys_of_stored(card, list(parts))
            keys["degraded"] = bool(card.get("degradation")) or any(
                part.degraded for part in parts.values()
            )
            return kind.among([*self, *keys.items()]).resolved(context, parts.__getitem__)

    @property
    def stored_kind(self) -> str:
        """The kind of model in the folder; empty if that could not be read."""
        kinds = self._context.kinds
        return next((name for name in kinds if kinds[name] is type(self._held)), "")

    @property
    def traits(self) -> Traits:
        held = self._held.traits if self._held else Traits(ANY_KIND, runs_network=True)
        # It was shaped by another corpus and its val, and brings the name of its own embedder.
        has_seeds = "{seed}" in (self.model or "")
        return held._replace(has_seeds=has_seeds, use_of_val="", corpus_keys=(), embeds_words=False)

    def description(self) -> str:
        return f"The stored model {self.model}, of the kind {self.stored_kind}."

    def inputs(self, paths: Paths) -> Inputs:
        return {"given": self.named_paths()[0]}

    @classmethod
    def notes(cls, systems: Mapping[str, Self]) -> Iterable[str]:
        for name, system in systems.items():
            yield f"{name} is the stored model {system.model}."
            yield from (f"{name} has outside data, through {p}." for p in system.traits.pretrained)
