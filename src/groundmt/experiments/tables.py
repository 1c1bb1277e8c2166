"""The stage that gathers scores into a table."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import pandas as pd

from groundmt.artifacts import SCORES, Score
from groundmt.corpus.text import languages_of, read_pairs
from groundmt.experiments.formats import Grid, as_csv, as_latex, as_markdown
from groundmt.experiments.layout import Layout, TableRow
from groundmt.experiments.runs import SHUFFLES
from groundmt.files import write_lines
from groundmt.metrics.scores import METRICS

_HEADINGS = {**METRICS, "shuffled_bleu": "BLEU, shuffled"}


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
    rows = [row for path in scores for row in SCORES.read(path) if row.metric in layout.metrics]
    frame = pd.DataFrame(rows, columns=Score._fields)
    notes = [*layout.notes, *_notes(layout, frame, pairs)]
    grid = Grid(layout.title, _header(layout), list(_body(layout, frame)), notes, labels=4)
    SCORES.write(parquet, rows, layout=layout, notes=notes)
    write_lines(md, as_markdown(grid))
    write_lines(tex, as_latex(grid))
    write_lines(csv, as_csv(grid))


def _header(layout: Layout) -> list[str]:
    return ["Pair", "Set", "System", "Source", *(_HEADINGS[name] for name in layout.metrics)]


def _body(layout: Layout, frame: pd.DataFrame) -> Iterator[list[str]]:
    values = dict(iter(frame.groupby(["target", "set", "system", "metric"])["value"]))
    for target, split, row in product(layout.targets, layout.sets, layout.rows):
        source = "degraded" if row.degraded else "standard"
        cells = [_cell(values.get((target, split, row.system, m)), row, m) for m in layout.metrics]
        yield [f"{layout.source}-{target}", split, row.system, source, *cells]


def _cell(values: "pd.Series[float] | None", row: TableRow, metric: str) -> str:
    if values is None:
        return "no picture" if metric == "shuffled_bleu" and not row.sees_pictures else "not run"
    return f"{values.mean():.2f}" + (f" ± {values.std():.2f}" if len(values) > 1 else "")


def _notes(layout: Layout, frame: pd.DataFrame, pairs: list[Path]) -> Iterator[str]:
    for path in pairs:
        sizes = ", ".join(f"{len(read_pairs(path, split)):,} in {split}" for split in layout.sets)
        pair = f"{layout.source}-{languages_of(path)['target']}"
        yield f"Sentences ({pair}): {len(read_pairs(path)):,} in training, {sizes}."
    seeds = ", ".join(map(str, layout.seeds))
    yield f"Mean ± standard deviation over seeds {seeds}." if len(layout.seeds) > 1 else "One seed."
    if "shuffled_bleu" in layout.metrics:
        yield f"Shuffled: each sentence gets another picture; the mean of {SHUFFLES} shuffles."
    for metric, signature in frame[["metric", "signature"]].drop_duplicates().to_numpy():
        if metric in METRICS:
            yield f"{METRICS[metric]} signature: {signature}"
