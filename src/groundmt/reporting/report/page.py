"""The stage that writes the report."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from groundmt.corpus.pairs import languages_of
from groundmt.evaluation.metrics import METRICS
from groundmt.reporting.grid import Grid, as_csv, as_latex, as_markdown
from groundmt.reporting.report.charts import Panels, learning_curves, window_chart
from groundmt.reporting.report.contents import ReportContents
from groundmt.reporting.report.examples import browser_data
from groundmt.reporting.stored_table import StoredTable
from groundmt.reporting.table_scores import scores_by_set, statistics_of
from groundmt.scoring.settings import SIGNIFICANT
from groundmt.scoring.significance import Difference, bootstrap
from groundmt.storage.files import write_lines

_EXPORTS = {"LaTeX": ("tex", as_latex), "CSV": ("csv", as_csv), "Markdown": ("md", as_markdown)}


def write_report(page: Path, contents: ReportContents) -> None:
    """Write the report as one file."""
    tables = {path.stem: StoredTable.read(path) for path in contents.tables}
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
        significant=SIGNIFICANT,
        intervals_of=_bleu_intervals,
        exports_of=_exports,
        lower_is_better=[m.headings[0] for m in METRICS.values() if not m.higher_is_better],
        curves=learning_curves(contents.curves) if contents.curves else None,
        windows=dict(
            chart for table in tables.values() for chart in _window_charts(table, contents)
        ),
        data=browser_data(contents),
    )
    write_lines(page, [html])


def _bleu_intervals(table: StoredTable) -> dict[tuple[str, str, str], Difference]:
    """Each row's BLEU with its 95% interval, keyed by pair, set and system."""
    found = {
        (scores.pair, scores.label, system): bootstrap(statistics_of(runs["bleu"]))
        for scores in scores_by_set(table.layout, table.scores)
        for system, runs in scores.runs.items()
        if "bleu" in runs
    }
    # The variation between seeds can push an interval outside BLEU's range.
    return {row: i._replace(low=max(0, i.low), high=min(100, i.high)) for row, i in found.items()}


def _exports(grid: Grid) -> Iterator[tuple[str, str, str]]:
    """Each export format's name and suffix, and the table in that format as a data URL."""
    for name, (suffix, lines) in _EXPORTS.items():
        text = "".join(f"{line}\n" for line in lines(grid))
        yield name, suffix, f"data:text/plain;charset=utf-8,{quote(text)}"


def _window_charts(table: StoredTable, contents: ReportContents) -> Iterator[tuple[str, Panels]]:
    timed = (s for s in table.scores if s.metric == "seconds" and s.system in contents.grammars)
    for target, split in dict.fromkeys((score.target, score.set) for score in timed):
        scores = [score for score in table.scores if (score.target, score.set) == (target, split)]
        yield f"{table.layout.source}-{target}, {split}", window_chart(scores, contents.grammars)
