"""Writes the phrase table for Moses."""

from collections.abc import Iterator
from math import exp
from pathlib import Path

from groundmt.storage.files import write_lines
from groundmt.storage.schemas.phrase_based import PHRASES

# Moses puts each lexical weight after the phrase probability of the same direction.
_SCORE_ORDER = (0, 2, 1, 3)


def export_phrase_table(phrases: Path, table: Path) -> None:
    """Write a line for each phrase pair, with its scores in Moses's order."""
    write_lines(table, _lines(phrases))


def _lines(phrases: Path) -> Iterator[str]:
    for batch in PHRASES.batches(phrases):
        for source, target, logs in zip(*batch.to_pydict().values(), strict=True):
            scores = " ".join(f"{exp(logs[column]):.6g}" for column in _SCORE_ORDER)
            yield f"{' '.join(source)} ||| {' '.join(target)} ||| {scores}"
