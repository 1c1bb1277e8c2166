"""The stage that writes the report."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from groundmt.artifacts import SCORES, Score
from groundmt.corpus.text import languages_of
from groundmt.experiments.columns import bleu_interval
from groundmt.experiments.formats import Grid
from groundmt.experiments.layout import Layout
from groundmt.experiments.report.charts import learning_curves, window_chart
from groundmt.experiments.report.contents import Contents
from groundmt.experiments.report.examples import browser_data
from groundmt.experiments.tables import grid_of
from groundmt.files import write_lines
from groundmt.metrics.significance import RESAMPLES


class Interval(NamedTuple):
    low: float
    mean: float
    high: float


class ShownTable(NamedTuple):
    grid: Grid
    layout: Layout
    scores: list[Score]
    intervals: dict[tuple[str, ...], Interval]
    """Of BLEU, by a row's pair, set and system."""


def write_report(page: Path, contents: Contents) -> None:
    tables = list(map(_read_table, contents.tables))
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("page")),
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
        curves=learning_curves(contents.curves) if contents.curves else None,
        windows=dict(chart for table in tables for chart in _window_charts(table, contents)),
        data=browser_data(contents),
    )
    write_lines(page, [html])


def _read_table(path: Path) -> ShownTable:
    scores, about = SCORES.read(path), SCORES.about(path)
    layout = Layout.parse(about["layout"], path)
    seeds: dict[tuple[str, ...], list[Score]] = {}
    for score in scores:
        if score.metric == "bleu":
            row = f"{layout.source}-{score.target}", score.set, score.system
            seeds.setdefault(row, []).append(score)
    intervals = {}
    for labels, runs in seeds.items():
        low, high = bleu_interval(runs)
        intervals[labels] = Interval(low, fmean(run.value for run in runs), high)
    return ShownTable(grid_of(layout, scores, about["notes"]), layout, scores, intervals)


def _window_charts(table: ShownTable, contents: Contents) -> Iterator[tuple[str, str]]:
    timed = (s for s in table.scores if s.metric == "seconds" and s.system in contents.grammars)
    for target, split in dict.fromkeys((score.target, score.set) for score in timed):
        scores = [score for score in table.scores if (score.target, score.set) == (target, split)]
        yield f"{table.layout.source}-{target}, {split}", window_chart(scores, contents.grammars)
