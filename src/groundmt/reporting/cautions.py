"""What a reader must know in order to trust a table's scores."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from groundmt.reporting.table_scores import SetScores
from groundmt.storage.schemas.results import FEW_OUTPUTS, SEEN


@dataclass
class Cautions:
    """A table's seen sentences, and the warnings of the jobs behind it."""

    source: str
    seen: list[dict[str, Any]]
    """The metadata of each file of seen sentences: a set's own, or one system's further ones."""
    warnings: list[str]

    @classmethod
    def read(cls, source: str, seen: Sequence[Path], warnings: Path | None) -> "Cautions":
        found = [SEEN.about(file) | {"sentences": SEEN.size(file)} for file in seen]
        return cls(source, found, json.loads(warnings.read_bytes()) if warnings else [])

    def remark(self, scores: SetScores, system: str) -> str:
        """What one row says of itself."""
        remarks = []
        for about in self.seen:
            is_of_set = (self._pair(about), about["split"]) == (scores.pair, scores.split)
            if is_of_set and "system" not in about and about["is_allowed"]:
                remarks.append(f"{about['share']:.0%} seen")
            if is_of_set and about.get("system") == system:
                remarks += [f"{about['count']:,} more seen"] if about["count"] else []
                remarks += [] if about["is_known"] else ["seen: unknown"]
        if share := scores.collapsed.get(system):
            remarks.append(f"at most {FEW_OUTPUTS} outputs for {share:.0%} of the sources")
        return "; ".join(remarks)

    def notes(self) -> Iterator[str]:
        """The sentences below the table, which the terminal shows too."""
        systems = defaultdict[str, list[str]](list)
        for about in (about for about in self.seen if about["count"]):
            systems[self._note(about)] += filter(None, [about.get("system")])
        for note, names in systems.items():
            yield f"For {', '.join(names)}, a further {note}" if names else note
        if unknown := {a["system"]: None for a in self.seen if not a.get("is_known", True)}:
            yield f"We do not know all text behind {', '.join(unknown)}, so it may hold these sets."
        yield from self.warnings

    def _note(self, about: dict[str, Any]) -> str:
        how = "seen through" if "system" in about else "also in"
        note = (
            f"{about['count']:,} of the {about['sentences']:,} sentences of {about['split']} "
            f"({self._pair(about)}), with {about['share']:.1%} of its words, are {how} "
            f"{about['places']}."
        )
        if about["is_allowed"]:
            return f"{note} The config allows this overlap, so the scores are flattered."
        if about.get("is_set_apart"):
            return (
                f"{note} The rows marked unseen, and all findings, leave them out. Those marked "
                "whole are flattered, and are only for comparison with published work."
            )
        return note

    def _pair(self, about: dict[str, Any]) -> str:
        return f"{self.source}-{about['target']}"
