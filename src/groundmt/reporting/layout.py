"""A table before its scores are known: its rows, its columns, and the notes that a reader needs."""

from typing import Literal

from groundmt.evaluation.metrics import METRICS, MetricName
from groundmt.settings.base import Settings

PaperTable = Literal["ovc_table1", "ovc_table2", "ovc_table3"]


class TableRow(Settings):
    """One system of a table."""

    system: str
    seeds: tuple[int, ...]
    degraded: bool
    skipped: dict[str, str]
    """For each metric that does not apply to the system, what its cell says."""
    description: str = ""
    use_of_val: str = ""
    """How val has shaped the system's model, if it has."""

    @property
    def source(self) -> str:
        """What it is given to translate. Only rows with the same source can be compared."""
        return "degraded" if self.degraded else "standard"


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
    first_as_baseline: bool = False
    val: str | None = None

    def baseline_of(self, row: TableRow) -> str | None:
        """The system against which a row is tested, which may be its own."""
        if self.baseline or not self.first_as_baseline:
            return self.baseline
        first, *others = (each.system for each in self.rows if each.source == row.source)
        return first if others else None

    @property
    def ordered_metrics(self) -> list[str]:
        """The metrics in the order that all tables share, with a user's own last."""
        return [name for name in dict.fromkeys([*METRICS, *self.metrics]) if name in self.metrics]

    @property
    def baselines(self) -> list[str]:
        """All systems against which a row is tested."""
        return [name for name in dict.fromkeys(map(self.baseline_of, self.rows)) if name]

    @property
    def seed_caveat(self) -> str:
        """What the table's intervals and tests cover."""
        single = [row for row in self.rows if len(row.seeds) == 1]
        covered = "Intervals and tests cover the choice of sentences"
        if len(single) == len(self.rows):
            return f"{covered}. With one seed, they leave out the variation between seeds."
        covered += " and the variation between seeds."
        if not single:
            return covered
        return (
            f"{covered} A row with one seed is taken to vary as much as the row that it is tested "
            "against. Where neither has several, that variation is left out."
        )
