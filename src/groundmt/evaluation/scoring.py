"""The stage that takes one measure of one system on one set."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress
from pathlib import Path
from typing import Any

from groundmt.corpus.pairs import read_given_pairs
from groundmt.evaluation.metrics import metric_named
from groundmt.evaluation.metrics.base import Measurement, Metric
from groundmt.evaluation.scored_set import Cell, ScoredSet
from groundmt.runtime import OF_THIS_RUN, log
from groundmt.scoring.scores import NotComputedError
from groundmt.storage.schemas.results import FEW_OUTPUTS, SCORES, SEEN, UNSEEN, WHOLE, Score
from groundmt.storage.schemas.text import Pair

_FEWEST_SOURCES = 10


def score_system(
    scores: Path,
    cell: Cell,
    settings: dict[str, Any],
    search: dict[str, Any],
    raw_references: list[Path] | None = None,
    seen: Path | None = None,
    masked_source: Path | None = None,
    **files: Path,
) -> None:
    """Write one cell's score. `settings` are the metric's, and `search` the system's.

    A set whose `seen` sentences are set apart gets two scores: without those, and with them.
    `masked_source` is what a degraded system was given.
    """
    scored, metric = ScoredSet(cell, search, raw_references or [], files), metric_named(cell.metric)
    rows = [
        Score(cell.target, cell.system, label, cell.metric, cell.seed, value, signature, [*counts])
        for label, (value, signature, counts) in _parts(metric.parse(settings), scored, seen)
    ]
    collapse = None
    if "outputs" in files:
        collapse = _collapse(read_given_pairs(files["pairs"], masked_source), scored.translations())
    SCORES.write(scores, rows, collapse=collapse)


def _parts(
    metric: Metric, scored: ScoredSet, seen: Path | None
) -> Iterator[tuple[str, Measurement]]:
    whole, split = _measure(metric, scored), scored.cell.split
    if not (seen and SEEN.about(seen)["is_set_apart"]):
        yield split, whole
        return
    unseen = {row.id for row in SEEN.read(seen) if not row.seen}
    kept = [pair.id in unseen for pair in scored.pairs]
    if metric.is_of_sentences:  # A user's own metric may take long, and is called only once.
        yield split + UNSEEN, metric.measured(list(compress(whole.statistics, kept)))
    else:
        yield split + UNSEEN, _measure(metric, scored.only(kept))
    yield split + WHOLE, whole


def _measure(metric: Metric, scored: ScoredSet) -> Measurement:
    try:
        found = metric.measure(scored)
    except NotComputedError as error:
        found = Measurement(math.nan, f"not computed in {scored.cell.split}: {error}")
        # The table has this as the score's signature.
        log.warning("%s is %s", scored.cell.metric, found.signature, extra=OF_THIS_RUN)
    log.info("%s %.4g", scored.cell.metric, found.value)
    return found


def _collapse(given: list[Pair], translations: list[str]) -> float | None:
    """The share of the distinct sources that get the same few outputs, if that is most of them.

    A system may repeat itself where the references do too.
    """
    rows = zip(given, translations, strict=True)
    by_source = {tuple(pair.source): (output, " ".join(pair.target)) for pair, output in rows}
    if len(by_source) < _FEWEST_SOURCES:
        return None
    outputs, references = map(_share_of_commonest, zip(*by_source.values(), strict=True))
    return outputs if outputs > max(0.5, 1.5 * references) else None


def _share_of_commonest(texts: Iterable[str]) -> float:
    counts = Counter(texts)
    return sum(count for _, count in counts.most_common(FEW_OUTPUTS)) / counts.total()
