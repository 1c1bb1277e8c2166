"""The stage that gathers scores into a table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import pandas as pd

from groundmt.evaluation.metrics import metric_named
from groundmt.reporting import columns
from groundmt.reporting.cautions import Cautions
from groundmt.reporting.findings import findings_of, uses_of_val
from groundmt.reporting.grid import Grid, as_csv, as_latex, as_markdown
from groundmt.reporting.layout import TableLayout
from groundmt.reporting.stored_table import LABELS, REMARKS, StoredTable
from groundmt.reporting.table_scores import SetScores, scores_by_set
from groundmt.reporting.training_notes import training_notes
from groundmt.scoring.significance import RESAMPLES
from groundmt.storage.files import write_lines
from groundmt.storage.schemas.grounding import RELEVANCE
from groundmt.storage.schemas.results import SCORES, Score
from groundmt.storage.schemas.text import DEGRADED, PAIRS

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
    mixtures: dict[Path, list[str]] | None = None,
    seen: Sequence[Path] = (),
    warnings: Path | None = None,
) -> None:
    """Write one table in every format.

    The Parquet file has each seed's scores; the others have their mean and spread. `mixtures` has
    the systems that are trained on each, and `warnings` has those of all jobs behind the table.
    """
    rows = [row for path in scores for row in SCORES.read(path)]
    sets, cautions = list(scores_by_set(layout, rows)), Cautions.read(layout.source, seen, warnings)
    _note_collapses(layout, sets, scores)
    cautioning = list(cautions.notes())
    notes = [
        *cautioning,
        *layout.notes,
        *map(_relevance_note, relevance or []),
        *_data_notes(layout, pairs, degraded or []),
        *training_notes(mixtures or {}),
        *_method_notes(layout, rows),
    ]
    header = [*LABELS, *columns.headings(layout), REMARKS]
    body = [*_measured(layout, sets, cautions), *([*row, ""] for row in _published(layout))]
    if not any(row[-1] for row in body):
        header, *body = (row[:-1] for row in (header, *body))
    grid = Grid(layout.title, header, body, notes, len(LABELS))
    findings = list(findings_of(layout, sets))
    StoredTable(layout, rows, grid, findings, cautioning).write(parquet)
    write_lines(md, as_markdown(grid))
    write_lines(tex, as_latex(grid))
    write_lines(csv, as_csv(grid))


def _note_collapses(layout: TableLayout, sets: list[SetScores], files: list[Path]) -> None:
    """Mark the systems of which any seed gives the same few outputs for most sources."""
    by_label = {(each.pair, each.label): each.collapsed for each in sets}
    for file in files:
        share = SCORES.about(file).get("collapse") or 0.0
        for score in SCORES.read(file) if share else ():
            collapsed = by_label[f"{layout.source}-{score.target}", score.set]
            collapsed[score.system] = max(share, collapsed.get(score.system, 0))


def _measured(
    layout: TableLayout, sets: list[SetScores], cautions: Cautions
) -> Iterator[list[str]]:
    for scores, row in product(sets, layout.rows):
        labels = scores.pair, scores.label, row.system, row.source
        yield [*labels, *columns.measured(layout, row, scores), cautions.remark(scores, row.system)]


def _published(layout: TableLayout) -> Iterator[list[str]]:
    ours = [row.system for row in layout.rows if row.system in layout.published]
    for system in dict.fromkeys([*ours, *layout.published]):
        figures = layout.published[system]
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
    if layout.baselines and any(metric_named(name).gain_headings for name in layout.metrics):
        own = ", whichever has the row's source" if len(layout.baselines) > 1 else ""
        yield (
            f"Gains are over {' or '.join(layout.baselines)}{own}, by a two-sided paired bootstrap "
            f"with {RESAMPLES} resamples. "
            "Each p in the table is for its own row alone."
        )
    if layout.baselines or "shuffled_bleu" in layout.metrics:
        yield layout.seed_caveat
    if layout.val in layout.sets:
        yield from uses_of_val(list(layout.rows), layout.val)
    yield from filter(None, (metric_named(name).note for name in layout.ordered_metrics))
    # Metrics that rest on the same measure share its signature, under the first one's heading.
    signed: dict[str, str] = {}
    for score in sorted(scores, key=lambda score: layout.ordered_metrics.index(score.metric)):
        signed.setdefault(score.signature, metric_named(score.metric).headings[0])
    yield from (f"{name} signature: {signature}" for signature, name in signed.items() if signature)
