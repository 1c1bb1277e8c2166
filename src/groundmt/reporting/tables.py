"""The stage that gathers scores into a table."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import pandas as pd

from groundmt.evaluation.metrics import METRICS
from groundmt.reporting import columns
from groundmt.reporting.grid import Grid, as_csv, as_latex, as_markdown
from groundmt.reporting.layout import TableLayout
from groundmt.scoring.significance import RESAMPLES
from groundmt.storage.files import write_lines
from groundmt.storage.schemas.grounding import RELEVANCE
from groundmt.storage.schemas.results import SCORES, Score
from groundmt.storage.schemas.text import DEGRADED, PAIRS

_LABELS = ["Pair", "Set", "System", "Source"]
_PAPER_TABLES = Path(__file__).with_name("ovc_paper.csv")


def write_table(
    scores: list[Path],
    pairs: list[Path],
    md: Path,
    tex: Path,
    csv: Path,
    parquet: Path,
    layout: TableLayout,
    relevance: list[Path] | None = None,
    degraded: list[Path] | None = None,
) -> None:
    """Write one table in every format.

    The Parquet file has each seed's scores; the others have their mean and spread.
    """
    rows = [row for path in scores for row in SCORES.read(path)]
    notes = [
        *layout.notes,
        *map(_relevance_note, relevance or []),
        *_data_notes(layout, pairs, degraded or []),
        *_method_notes(layout, rows),
    ]
    grid = grid_of(layout, rows, notes)
    SCORES.write(parquet, rows, layout=layout, notes=notes)
    write_lines(md, as_markdown(grid))
    write_lines(tex, as_latex(grid))
    write_lines(csv, as_csv(grid))


def grid_of(layout: TableLayout, scores: list[Score], notes: list[str]) -> Grid:
    """A table's cells: our own rows, and then the published ones."""
    body = [*_measured(layout, scores), *_published(layout)]
    return Grid(layout.title, [*_LABELS, *columns.headings(layout)], body, notes, len(_LABELS))


def _measured(layout: TableLayout, scores: list[Score]) -> Iterator[list[str]]:
    runs: dict[tuple[str, str, str | None], dict[str, list[Score]]] = defaultdict(dict)
    for score in scores:
        runs[score.target, score.set, score.system].setdefault(score.metric, []).append(score)
    for target, split, row in product(layout.targets, layout.sets, layout.rows):
        own, baseline = (runs[target, split, name] for name in (row.system, layout.baseline))
        labels = f"{layout.source}-{target}", split, row.system
        source = "degraded" if row.degraded else "standard"
        yield [*labels, source, *columns.measured(layout, row, own, baseline)]


def _published(layout: TableLayout) -> Iterator[list[str]]:
    for system, figures in layout.published.items():
        texts = {str(metric): f"{figure:.2f}" for metric, figure in figures.items()}
        yield ["published", layout.published_on, system, "", *columns.quoted(layout, texts)]
    paper = pd.read_csv(_PAPER_TABLES, dtype=str, keep_default_na=False)
    quoted = paper[(paper["table"] == layout.quotes) & paper["target"].isin(layout.targets)]
    for row in quoted.to_dict("records"):
        labels = f"published en-{row['target']}", row["set"], row["system"], row["source"]
        yield [*labels, *columns.quoted(layout, {m: row[m] for m in ("bleu", "meteor")})]


def _relevance_note(relevance: Path) -> str:
    about = RELEVANCE.about(relevance)
    note = (
        f"Relevance from the {relevance.stem.removeprefix('d.')} words: gamma is "
        f"{about['gamma']:.3f}, and {about['relevant_share']:.0%} of training objects are relevant."
    )
    if "auc" in about:
        note += f" Against the Entities boxes, AUC is {about['auc']:.2f} and F1 {about['f1']:.2f}."
    return note


def _data_notes(layout: TableLayout, pairs: list[Path], degraded: list[Path]) -> Iterator[str]:
    sizes = defaultdict(list)
    for path in pairs:
        about = PAIRS.about(path)
        name = "training" if about["split"] == about["train"] else about["split"]
        sizes[about["target"]].append(f"{PAIRS.size(path):,} in {name}")
    for target, its_sizes in sizes.items():
        yield f"Sentences ({layout.source}-{target}): {', '.join(its_sizes)}."
    for path in degraded:
        for split, count in DEGRADED.about(path)["tagged"].items():
            if count:
                yield f"In {split}, the masker degraded {count:,} sentences with no annotation."


def _method_notes(layout: TableLayout, scores: list[Score]) -> Iterator[str]:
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
    yield from filter(None, (METRICS[name].note for name in METRICS if name in layout.metrics))
    # Metrics that rest on the same measure share its signature, under the first one's heading.
    signed: dict[str, str] = {}
    for score in sorted(scores, key=lambda score: list(METRICS).index(score.metric)):
        signed.setdefault(score.signature, METRICS[score.metric].headings[0])
    yield from (f"{name} signature: {signature}" for signature, name in signed.items() if signature)
