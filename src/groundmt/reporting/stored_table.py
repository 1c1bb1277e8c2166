"""A finished table as its Parquet file holds it, for the report and the terminal to show."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple, Self

from groundmt.reporting.grid import Grid
from groundmt.reporting.layout import TableLayout
from groundmt.storage.schemas.results import SCORES, Score

LABELS = ["Pair", "Set", "System", "Source"]
"""The first columns of every table."""
REMARKS = "Remarks"
"""The heading of the last column, which a table has only if some row needs it."""


class Group(NamedTuple):
    """The rows that can be compared with each other."""

    pair: str
    split: str
    source: str

    @property
    def is_published(self) -> bool:
        """Whether its figures are from elsewhere."""
        return self.pair.startswith("published")

    @property
    def heading(self) -> str:
        """The group's name, for a reader."""
        return ", ".join(
            filter(None, [self.pair, self.split, self.source and f"{self.source} source"])
        )


class Finding(NamedTuple):
    """What can be said of a group, point by point."""

    group: Group
    points: list[str]


class StoredTable(NamedTuple):
    """A table's scores, with its cells and what they show."""

    layout: TableLayout
    scores: list[Score]
    grid: Grid
    findings: list[Finding]
    cautions: list[str]
    """The notes without which a reader might trust its scores too far."""

    def write(self, path: Path) -> None:
        """Store the scores as rows, and the rest as their metadata."""
        about = {"layout": self.layout, "grid": self.grid, "findings": self.findings}
        SCORES.write(path, self.scores, **about, notes=self.grid.notes, cautions=self.cautions)

    @classmethod
    def read(cls, path: Path) -> Self:
        """What `write` stored."""
        about = SCORES.about(path)
        findings = [Finding(Group(*group), points) for group, points in about["findings"]]
        layout = TableLayout.parse(about["layout"], path)
        return cls(
            layout, SCORES.read(path), Grid(*about["grid"]), findings, about.get("cautions", [])
        )

    @property
    def headings(self) -> list[str]:
        """The headings of the columns that hold figures."""
        return self.grid.header[len(LABELS) :]

    def groups(self) -> dict[Group, list[tuple[str, list[str]]]]:
        """Each group's systems, with their figures."""
        groups = defaultdict(list)
        for pair, split, system, source, *figures in self.grid.rows:
            groups[Group(pair, split, source)].append((system, figures))
        return dict(groups)
