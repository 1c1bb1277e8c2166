"""The figures in a table's row, from the scores of its system's seeds."""

from collections.abc import Iterator, Mapping
from math import isnan
from statistics import fmean, stdev

from groundmt.evaluation.metrics import metric_named
from groundmt.evaluation.metrics.base import Metric
from groundmt.reporting.layout import TableLayout, TableRow
from groundmt.reporting.table_scores import SetScores, statistics_of
from groundmt.storage.schemas.results import Score


def headings(layout: TableLayout) -> list[str]:
    """The headings of all metrics, and then those of their gains over the baseline."""
    own = [heading for name in layout.metrics for heading in metric_named(name).headings]
    return own + [
        heading for name in _tested(layout) for heading in metric_named(name).gain_headings
    ]


def measured(layout: TableLayout, row: TableRow, scores: SetScores) -> Iterator[str]:
    """A row's cells under those headings."""
    runs, baseline = scores.runs[row.system], layout.baseline_of(row)
    for name in layout.metrics:
        metric = metric_named(name)
        if any(isnan(score.value) for score in runs.get(name, ())):
            yield from _padded("not computed", metric.headings)
        elif name in runs:
            yield _mean_and_spread(runs[name], metric)
            yield from metric.further_cells(statistics_of(runs[name]))
        else:
            yield from _padded(row.skipped.get(name, "not run"), metric.headings)
    for name in _tested(layout):
        if row.system == baseline:
            yield from _padded("baseline", metric_named(name).gain_headings)
        elif baseline and scores.collapsed.keys() & {row.system, baseline}:
            yield from _padded("not tested", metric_named(name).gain_headings)
        elif baseline and name in runs and name in scores.runs[baseline]:
            gain, low, high, p = scores.gain(name, row.system, baseline)
            form = f"z.{metric_named(name).decimals(fmean(s.value for s in runs[name]))}f"
            yield from (f"{gain:{form}}", f"({low:{form}}, {high:{form}})", f"{p:.4f}")
        else:
            yield from _padded("", metric_named(name).gain_headings)


def quoted(layout: TableLayout, figures: Mapping[str, str]) -> list[str]:
    """The cells of a published row, from its figures by metric."""
    by_heading = {metric_named(name).headings[0]: figure for name, figure in figures.items()}
    return [by_heading.get(heading, "") for heading in headings(layout)]


def _tested(layout: TableLayout) -> list[str]:
    return [
        name
        for name in layout.ordered_metrics
        if layout.baselines and metric_named(name).gain_headings
    ]


def _padded(text: str, its_headings: tuple[str, ...]) -> list[str]:
    return [text] + [""] * (len(its_headings) - 1)


def _mean_and_spread(seeds: list[Score], metric: type[Metric]) -> str:
    values = [score.value for score in seeds]
    digits = metric.decimals(fmean(values))
    spread = f" ± {stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{fmean(values):.{digits}f}{spread}"
