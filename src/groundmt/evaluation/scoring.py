"""The stage that takes one measure of one system on one set."""

import math
from pathlib import Path
from typing import Any

from groundmt.evaluation.metrics import metric_named
from groundmt.evaluation.metrics.base import Measurement
from groundmt.evaluation.scored_set import Cell, ScoredSet
from groundmt.runtime import log
from groundmt.scoring.scores import NotComputedError
from groundmt.storage.schemas.results import SCORES, Score


def score_system(
    scores: Path,
    cell: Cell,
    settings: dict[str, Any],
    search: dict[str, Any],
    raw_references: list[Path] | None = None,
    **files: Path,
) -> None:
    """Write one cell's score. `settings` are the metric's, and `search` the system's."""
    scored = ScoredSet(cell, search, raw_references or [], files)
    try:
        value, signature, statistics = metric_named(cell.metric).parse(settings).measure(scored)
        log.info("%s %.4g", cell.metric, value)
    except NotComputedError as error:
        value, signature, statistics = Measurement(
            math.nan, f"not computed in {cell.split}: {error}"
        )
        log.warning("%s is %s", cell.metric, signature)
    place = cell.target, cell.system, cell.split, cell.metric, cell.seed
    SCORES.write(scores, [Score(*place, value, signature, list(statistics))])
