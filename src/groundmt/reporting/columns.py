"""The figures in a table's row, from the scores of its system's seeds."""

from collections.abc import Iterator, Mapping
from math import isnan
from statistics import fmean, stdev

from groundmt.evaluation.metrics import METRICS
from groundmt.reporting.layout import TableLayout, TableRow
from groundmt.scoring.significance import paired_bootstrap
from groundmt.storage.schemas.results import Score

Runs = Mapping[str, list[Score]]
"""From a metric to each seed's score."""


def headings(layout: TableLayout) -> list[str]:
    """The headings of all metrics, and then those of their gains over the baseline."""
    own = [heading for name in layout.metrics for heading in METRICS[name].headings]
    return own + [heading for name in _tested(layout) for heading in METRICS[name].gain_headings]


def measured(layout: TableLayout, row: TableRow, runs: Runs, baseline: Runs) -> Iterator[str]:
    """A row's cells under those headings."""
    for name in layout.metrics:
        metric = METRICS[name]
        if any(isnan(score.value) for score in runs.get(name, ())):
            yield from _padded("not computed", metric.headings)
        elif name in runs:
            yield _mean_and_spread(runs[name], metric.digits)
            yield from metric.further_cells(statistics_of(runs[name]))
        else:
            yield from _padded(row.skipped.get(name, "not run"), metric.headings)
    for name in _tested(layout):
        metric, is_baseline = METRICS[name], row.system == layout.baseline
        if is_baseline or name not in runs or name not in baseline:
            yield from _padded("baseline" if is_baseline else "", metric.gain_headings)
        else:
            both = statistics_of(runs[name]), statistics_of(baseline[name])
            gain, low, high, p = paired_bootstrap(*both, metric.total)
            yield from (f"{gain:.2f}", f"({low:.2f}, {high:.2f})", f"{p:.4f}")


def quoted(layout: TableLayout, figures: Mapping[str, str]) -> list[str]:
    """The cells of a published row, from its figures by metric."""
    by_heading = {METRICS[name].headings[0]: figure for name, figure in figures.items()}
    return [by_heading.get(heading, "") for heading in headings(layout)]


def statistics_of(seeds: list[Score]) -> list[list[list[int]]]:
    """Each seed's statistics of each sentence."""
    return [score.statistics for score in seeds]


def _tested(layout: TableLayout) -> list[str]:
    testable = (name for name, metric in METRICS.items() if metric.gain_headings)
    return [name for name in testable if layout.baseline and name in layout.metrics]


def _padded(text: str, its_headings: tuple[str, ...]) -> list[str]:
    return [text] + [""] * (len(its_headings) - 1)


def _mean_and_spread(seeds: list[Score], digits: int) -> str:
    values = [score.value for score in seeds]
    spread = f" ± {stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{fmean(values):.{digits}f}{spread}"
