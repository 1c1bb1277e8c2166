"""The stage that gathers scores into a table."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import pandas as pd

from groundmt.artifacts import SCORES, Score
from groundmt.corpus.text import languages_of, pair_table
from groundmt.experiments.formats import Grid, as_csv, as_latex, as_markdown
from groundmt.experiments.layout import SHUFFLES, Layout, TableRow
from groundmt.files import write_lines
from groundmt.metrics.scores import METRICS
from groundmt.metrics.significance import RESAMPLES, paired_bootstrap

_HEADINGS = {
    **METRICS,
    "shuffled_bleu": "BLEU, shuffled",
    "seconds": "Seconds per sentence",
    "tag_share": "Phrases with a tag (%)",
}
_LABELS = ["Pair", "Set", "System", "Source"]
_TEST = ["BLEU gain", "95% interval", "p"]

_Runs = dict[tuple[str, str, str, str], pd.DataFrame]
"""From target, set, system and metric to a row for each seed."""


def write_table(
    scores: list[Path],
    pairs: list[Path],
    md: Path,
    tex: Path,
    csv: Path,
    parquet: Path,
    layout: Layout,
) -> None:
    """The Parquet file has each seed's scores; the others have their mean and spread."""
    rows = [row for path in scores for row in SCORES.read(path)]
    frame = pd.DataFrame(rows, columns=Score._fields)
    runs = dict(iter(frame.groupby(["target", "set", "system", "metric"])))
    header = [*_LABELS, *map(_HEADINGS.__getitem__, layout.metrics), *_TEST * bool(layout.baseline)]
    body = [*_measured(layout, runs), *_published(layout)]  # type: ignore[arg-type]
    notes = [*layout.notes, *_notes(layout, frame, pairs)]
    grid = Grid(layout.title, header, body, notes, len(_LABELS))
    SCORES.write(parquet, rows, layout=layout, notes=notes)
    write_lines(md, as_markdown(grid))
    write_lines(tex, as_latex(grid))
    write_lines(csv, as_csv(grid))


def _measured(layout: Layout, runs: _Runs) -> Iterator[list[str]]:
    for target, split, row in product(layout.targets, layout.sets, layout.rows):
        cells = [_cell(runs.get((target, split, row.system, m)), row, m) for m in layout.metrics]
        if layout.baseline == row.system:
            cells += ["baseline", "", ""]
        elif layout.baseline:
            both = (runs[target, split, name, "bleu"] for name in (row.system, layout.baseline))
            gain, low, high, p = paired_bootstrap(*(list(run["statistics"]) for run in both))
            cells += [f"{gain:.2f}", f"({low:.2f}, {high:.2f})", f"{p:.4f}"]
        source = "degraded" if row.degraded else "standard"
        yield [f"{layout.source}-{target}", split, row.system, source, *cells]


def _cell(runs: pd.DataFrame | None, row: TableRow, metric: str) -> str:
    if runs is None:
        return row.why_without(metric) or "not run"
    values, digits = runs["value"], 4 if metric == "seconds" else 2
    spread = f" ± {values.std():.{digits}f}" if len(values) > 1 else ""
    return f"{values.mean():.{digits}f}{spread}"


def _published(layout: Layout) -> Iterator[list[str]]:
    for system, figures in layout.published.items():
        cells = [f"{figures[metric]:.2f}" if metric in figures else "" for metric in layout.metrics]
        untested = [""] * len(_TEST) * bool(layout.baseline)
        yield ["published", layout.published_on, system, "", *cells, *untested]


def _notes(layout: Layout, frame: pd.DataFrame, pairs: list[Path]) -> Iterator[str]:
    for path in pairs:
        sizes = ", ".join(f"{len(pair_table(path, split)):,} in {split}" for split in layout.sets)
        pair = f"{layout.source}-{languages_of(path)['target']}"
        yield f"Sentences ({pair}): {len(pair_table(path)):,} in training, {sizes}."
    repeated = dict.fromkeys(row.seeds for row in layout.rows if len(row.seeds) > 1)
    for seeds in repeated:
        names = ", ".join(row.system for row in layout.rows if row.seeds == seeds)
        yield f"Mean ± standard deviation over seeds {', '.join(map(str, seeds))}: {names}."
    if any(len(row.seeds) == 1 for row in layout.rows):
        yield "One seed for the other rows." if repeated else "One seed."
    if layout.baseline:
        yield (
            f"Gains are over {layout.baseline}, by a two-sided paired bootstrap with {RESAMPLES} "
            "resamples of the sentences. It does not cover the variation between seeds."
        )
    if "shuffled_bleu" in layout.metrics:
        yield f"Shuffled: each sentence gets another picture; the mean of {SHUFFLES} shuffles."
    if "seconds" in layout.metrics:
        yield "Seconds are CPU time, without loading and compiling."
    for metric, signature in frame[["metric", "signature"]].drop_duplicates().to_numpy():
        if metric in METRICS:
            yield f"{METRICS[metric]} signature: {signature}"
