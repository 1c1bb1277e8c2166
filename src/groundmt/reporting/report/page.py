"""The stage that writes the report."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from groundmt.corpus.pairs import languages_of
from groundmt.evaluation.metrics import METRICS
from groundmt.reporting.columns import statistics_of
from groundmt.reporting.grid import Grid
from groundmt.reporting.layout import TableLayout
from groundmt.reporting.report.charts import learning_curves, window_chart
from groundmt.reporting.report.contents import ReportContents
from groundmt.reporting.report.examples import browser_data
from groundmt.reporting.tables import grid_of
from groundmt.scoring.significance import RESAMPLES, bootstrap_interval
from groundmt.storage.files import write_lines
from groundmt.storage.schemas.results import SCORES, Score


class Interval(NamedTuple):
    """A system's mean BLEU, and the ends of its 95% interval."""

    low: float
    mean: float
    high: float


class ShownTable(NamedTuple):
    """A table with all that the page shows of it."""

    grid: Grid
    layout: TableLayout
    scores: list[Score]
    intervals: dict[tuple[str, ...], Interval]
    """Of BLEU, by a row's pair, set and system."""


def write_report(page: Path, contents: ReportContents) -> None:
    """Write the report as one file."""
    tables = list(map(_read_table, contents.tables))
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    html = templates.get_template("report.html").render(
        contents=contents,
        languages=languages_of(contents.pairs),
        tables=tables,
        resamples=RESAMPLES,
        lower_is_better=[m.headings[0] for m in METRICS.values() if not m.higher_is_better],
        curves=learning_curves(contents.curves) if contents.curves else None,
        windows=dict(chart for table in tables for chart in _window_charts(table, contents)),
        data=browser_data(contents),
    )
    write_lines(page, [html])


def _read_table(path: Path) -> ShownTable:
    scores, about = SCORES.read(path), SCORES.about(path)
    layout = TableLayout.parse(about["layout"], path)
    seeds: dict[tuple[str, ...], list[Score]] = {}
    for score in scores:
        if score.metric == "bleu":
            row = f"{layout.source}-{score.target}", score.set, score.system
            seeds.setdefault(row, []).append(score)
    intervals = {}
    for labels, runs in seeds.items():
        low, high = bootstrap_interval(statistics_of(runs))
        intervals[labels] = Interval(low, fmean(run.value for run in runs), high)
    return ShownTable(grid_of(layout, scores, about["notes"]), layout, scores, intervals)


def _window_charts(table: ShownTable, contents: ReportContents) -> Iterator[tuple[str, str]]:
    timed = (s for s in table.scores if s.metric == "seconds" and s.system in contents.grammars)
    for target, split in dict.fromkeys((score.target, score.set) for score in timed):
        scores = [score for score in table.scores if (score.target, score.set) == (target, split)]
        yield f"{table.layout.source}-{target}, {split}", window_chart(scores, contents.grammars)
