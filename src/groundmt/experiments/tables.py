"""The stage that gathers scores into a table."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import pandas as pd

from groundmt.artifacts import DEGRADED, RELEVANCE, SCORES, Score
from groundmt.corpus.text import languages_of, pair_table
from groundmt.experiments import columns
from groundmt.experiments.formats import Grid, as_csv, as_latex, as_markdown
from groundmt.experiments.layout import SHUFFLES, Layout
from groundmt.files import write_lines
from groundmt.metrics.awareness import PERMUTATIONS
from groundmt.metrics.scores import NAMES
from groundmt.metrics.significance import RESAMPLES

_LABELS = ["Pair", "Set", "System", "Source"]
_PAPER_TABLES = Path(__file__).with_name("ovc_paper.csv")
_SIGNED = {**NAMES, "awareness": NAMES["meteor"]}
_EXPLANATIONS = {
    "shuffled_bleu": f"Shuffled: each sentence gets another picture; the mean of {SHUFFLES} runs.",
    "awareness": (
        f"Awareness: mean sentence Meteor with the right picture, minus that with {SHUFFLES} wrong "
        f"ones. Its p is one-sided, from {PERMUTATIONS} permutations. Elliott's (2018) test is "
        "shown for comparison only, since its p is too often small."
    ),
    "recovery": "Recovery: the share of reference words aligned to masked words that are output.",
    "seconds": "Seconds are CPU time, without loading and compiling.",
}


def write_table(
    scores: list[Path],
    pairs: list[Path],
    md: Path,
    tex: Path,
    csv: Path,
    parquet: Path,
    layout: Layout,
    relevance: list[Path] | None = None,
    degraded: Path | None = None,
) -> None:
    """The Parquet file has each seed's scores; the others have their mean and spread."""
    rows = [row for path in scores for row in SCORES.read(path)]
    notes = [
        *layout.notes,
        *map(_relevance_note, relevance or []),
        *_data_notes(layout, pairs, degraded),
        *_method_notes(layout, rows),
    ]
    grid = grid_of(layout, rows, notes)
    SCORES.write(parquet, rows, layout=layout, notes=notes)
    write_lines(md, as_markdown(grid))
    write_lines(tex, as_latex(grid))
    write_lines(csv, as_csv(grid))


def grid_of(layout: Layout, scores: list[Score], notes: list[str]) -> Grid:
    body = [*_measured(layout, scores), *_published(layout)]
    return Grid(layout.title, [*_LABELS, *columns.headings(layout)], body, notes, len(_LABELS))


def _measured(layout: Layout, scores: list[Score]) -> Iterator[list[str]]:
    runs: dict[tuple[str, str, str | None], dict[str, list[Score]]] = defaultdict(dict)
    for score in scores:
        runs[score.target, score.set, score.system].setdefault(score.metric, []).append(score)
    for target, split, row in product(layout.targets, layout.sets, layout.rows):
        own, baseline = (runs[target, split, name] for name in (row.system, layout.baseline))
        labels = f"{layout.source}-{target}", split, row.system
        source = "degraded" if row.degraded else "standard"
        yield [*labels, source, *columns.measured(layout, row, own, baseline)]


def _published(layout: Layout) -> Iterator[list[str]]:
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


def _data_notes(layout: Layout, pairs: list[Path], degraded: Path | None) -> Iterator[str]:
    for path in pairs:
        sizes = ", ".join(f"{len(pair_table(path, split)):,} in {split}" for split in layout.sets)
        pair = f"{layout.source}-{languages_of(path).target}"
        yield f"Sentences ({pair}): {len(pair_table(path)):,} in training, {sizes}."
    tagged = DEGRADED.about(degraded).get("tagged", {}) if degraded else {}
    for split in filter(tagged.get, layout.sets):
        yield f"In {split}, the tagger degraded {tagged[split]:,} sentences with no annotation."


def _method_notes(layout: Layout, scores: list[Score]) -> Iterator[str]:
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
    yield from (text for metric, text in _EXPLANATIONS.items() if metric in layout.metrics)
    yield from dict.fromkeys(
        f"{_SIGNED[score.metric]} signature: {score.signature}"
        for score in scores
        if score.metric in _SIGNED
    )
