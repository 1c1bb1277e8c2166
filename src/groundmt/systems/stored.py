"""The kind `stored`. `importing.py` has the stage that checks and copies its folder."""

import glob
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from groundmt.btg.settings import GrammarSettings, PruningSettings
from groundmt.neural.settings import SearchSettings
from groundmt.runtime import InputError
from groundmt.settings.base import Settings
from groundmt.storage.paths import Inputs, Paths, users_path
from groundmt.systems.base import SystemSettings
from groundmt.vision.detectors.views import VIEWS


class StoredSystem(SystemSettings):
    """A finished model folder of any kind."""

    implied_by = "model"

    model: str | None = None
    """A finished model folder, which may hold `{lang}` or `{seed}`."""
    trust_code: bool = False
    """Run the fusion layer that the `model` holds."""
    search: SearchSettings = SearchSettings()
    pruning: PruningSettings = PruningSettings()

    @cached_property
    def _cards(self) -> list[dict[str, Any]]:
        """Its card and its parts'. Of a missing or damaged folder, a job will say more."""
        from groundmt.storage.model_folder import read_cards

        pattern = re.sub(r"\{(target|seed)\}", "*", glob.escape(users_path(self.model or "")))
        for folder in sorted(glob.glob(pattern)):  # noqa: PTH207 (the pattern may be absolute)
            with suppress(InputError):
                return read_cards(Path(folder))
        return [{}]

    @property
    def stored_kind(self) -> str:
        """The kind of model in its folder; empty if that could not be read."""
        return str(self._cards[0].get("kind", ""))

    @classmethod
    def has_model(cls) -> bool:
        """Its folder is opened as the kind that it holds."""
        return True

    def description(self) -> str:
        """Where its folder is."""
        return f"The stored model {self.model}, of the kind {self.stored_kind}."

    def can_be(self, role: str) -> bool:
        """As its folder can. One that cannot be read is refused later, with the cause."""
        return self.stored_kind in ("", role) or (self.stored_kind, role) == ("ensemble", "ovc")

    def completed(self) -> Self:
        """A model that was trained on a degraded source is given one."""
        is_degraded = self.degraded or any(card.get("degradation") for card in self._cards)
        return self.model_copy(update={"degraded": is_degraded})

    def inputs(self, paths: Paths) -> Inputs:
        """The user's folder."""
        return {"given": users_path(self.model or "")}

    def regions(self) -> str:
        """What its network or its filler sees."""
        if any(card.get("extractor") and card.get("kind") == "filled" for card in self._cards):
            return VIEWS
        seeing = (card for card in self._cards if card.get("extractor") and "network" in card)
        return next((str(card["network"]["regions"]) for card in seeing), "none")

    def runs_network(self) -> bool:
        """All kinds but the phrase-based one do."""
        return self.stored_kind != "btg"

    def search_settings(self) -> Settings:
        """Those of its kind, or of its filler's translator. A joined system has none."""
        kinds = (card.get("kind") for card in self._cards if card.get("kind") != "filled")
        by_kind: dict[object, Settings] = {"btg": self.pruning, "joined": Settings()}
        return by_kind.get(next(kinds, None), self.search)

    def derivation_grammar(self) -> GrammarSettings | None:
        """That of a phrase-based model."""
        return (
            GrammarSettings.parse(self._cards[0]["grammar"]) if self.stored_kind == "btg" else None
        )

    def has_seeds(self) -> bool:
        """Only if its folders are named by seed."""
        return "{seed}" in (self.model or "")

    @classmethod
    def notes(cls, systems: Mapping[str, Self]) -> Iterable[str]:
        """Say that the model was not trained here."""
        for name, system in systems.items():
            yield f"{name} is the stored model {system.model}, and may be trained on other data."
            origins = {
                card["pretrained"]["name"] for card in system._cards if card.get("pretrained")
            }
            yield from (f"{name} has outside data, through {origin}." for origin in sorted(origins))

    @model_validator(mode="after")
    def _check_model(self) -> Self:
        if not self.model:
            raise ValueError("a stored system needs `model`")
        return self
