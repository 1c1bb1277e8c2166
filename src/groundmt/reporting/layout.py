"""A table before its scores are known: its rows, its columns, and the notes that a reader needs."""

from typing import Literal

from groundmt.evaluation.metrics import MetricName
from groundmt.settings.base import Settings

PaperTable = Literal["ovc_table1", "ovc_table2", "ovc_table3"]


class TableRow(Settings):
    """One system of a table."""

    system: str
    seeds: tuple[int, ...]
    degraded: bool
    skipped: dict[str, str]
    """For each metric that does not apply to the system, what its cell says."""


class TableLayout(Settings):
    """All that the config and the plan decide of a table."""

    title: str
    source: str
    targets: tuple[str, ...]
    rows: tuple[TableRow, ...]
    sets: tuple[str, ...]
    metrics: tuple[MetricName, ...]
    baseline: str | None
    published: dict[str, dict[MetricName, float]]
    published_on: str
    notes: tuple[str, ...]
    quotes: PaperTable | None = None
