"""The figures in a table's row, from the scores of its system's seeds."""

from collections.abc import Callable, Iterator, Mapping
from statistics import fmean, stdev

import numpy as np

from groundmt.artifacts import Score
from groundmt.experiments.layout import Layout, TableRow
from groundmt.experiments.scoring import METEOR_UNIT
from groundmt.metrics.awareness import awareness
from groundmt.metrics.scores import NAMES, bleu_of, percentage
from groundmt.metrics.significance import bootstrap_interval, paired_bootstrap
from groundmt.settings.recipes import Metric

Runs = Mapping[str, list[Score]]
"""From a metric to each seed's score."""

_HEADINGS = {
    **{metric: [name] for metric, name in NAMES.items()},
    "shuffled_bleu": ["BLEU, shuffled"],
    "awareness": ["Awareness", "Awareness p", "Elliott's chi-squared (p)"],
    "recovery": ["Recovery (%)"],
    "seconds": ["Seconds per sentence"],
    "tag_share": ["Phrases with a tag (%)"],
}
_TESTS: dict[Metric, tuple[Callable[[list[int]], float], list[str]]] = {
    "bleu": (bleu_of, ["BLEU gain", "95% interval", "p"]),
    "recovery": (percentage, ["Recovery gain", "Its 95% interval", "Its p"]),
}


def headings(layout: Layout) -> list[str]:
    groups = [*(_HEADINGS[m] for m in layout.metrics), *(_TESTS[m][1] for m in _tested(layout))]
    return [heading for group in groups for heading in group]


def measured(layout: Layout, row: TableRow, runs: Runs, baseline: Runs) -> Iterator[str]:
    for metric in layout.metrics:
        if metric not in runs:
            yield from _padded(row.why_without(metric) or "not run", _HEADINGS[metric])
            continue
        yield _mean_and_spread(runs[metric], 4 if metric == "seconds" else 2)
        if metric == "awareness":
            found = awareness(np.mean(_statistics(runs[metric]), axis=0) * METEOR_UNIT)
            yield from (
                f"{found.p:.4f}",
                f"{found.elliott_chi_squared:.1f} ({found.elliott_p:.4f})",
            )
    for metric in _tested(layout):
        score, its_headings = _TESTS[metric]
        if row.system == layout.baseline or metric not in runs or metric not in baseline:
            yield from _padded("baseline" * (row.system == layout.baseline), its_headings)
            continue
        both = _statistics(runs[metric]), _statistics(baseline[metric])
        gain, low, high, p = paired_bootstrap(*both, score)
        yield from (f"{gain:.2f}", f"({low:.2f}, {high:.2f})", f"{p:.4f}")


def bleu_interval(seeds: list[Score]) -> tuple[float, float]:
    return bootstrap_interval(_statistics(seeds))


def quoted(layout: Layout, figures: Mapping[str, str]) -> list[str]:
    """Figures from elsewhere, by metric, each under its heading."""
    by_heading = {_HEADINGS[metric][0]: figure for metric, figure in figures.items()}
    return [by_heading.get(heading, "") for heading in headings(layout)]


def _tested(layout: Layout) -> list[Metric]:
    return [metric for metric in _TESTS if layout.baseline and metric in layout.metrics]


def _padded(text: str, its_headings: list[str]) -> list[str]:
    return [text] + [""] * (len(its_headings) - 1)


def _statistics(seeds: list[Score]) -> list[list[list[int]]]:
    return [score.statistics for score in seeds]


def _mean_and_spread(seeds: list[Score], digits: int) -> str:
    values = [score.value for score in seeds]
    spread = f" ± {stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{fmean(values):.{digits}f}{spread}"
