"""Sentence pairs: the ways in which stages read them, and what they count in them."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from groundmt.corpus.encoding import Ragged, Vocabulary
from groundmt.corpus.text.tokens import to_text
from groundmt.settings.shared import DegradationSettings
from groundmt.storage.model_folder import Languages
from groundmt.storage.schemas.text import DEGRADED, PAIRS, Pair


def repeats(rows: Iterable[Pair]) -> int:
    """How many pairs repeat an earlier one, going by a 64-bit hash."""
    hashes = np.fromiter((hash((tuple(row.source), tuple(row.target))) for row in rows), np.int64)
    return len(hashes) - len(np.unique(hashes))


def languages_of(pairs: Path) -> Languages:
    """The languages of the pairs, and how their text was tokenised and cased."""
    return Languages.among(PAIRS.about(pairs).items())


def encoded_side(pairs: Path, side: str, vocabulary: Vocabulary) -> Ragged:
    """The sources or the targets as word ids. The text is never in memory as a whole."""
    return Ragged.joined([vocabulary.encode_column(batch[side]) for batch in PAIRS.batches(pairs)])


def references_of(pairs: list[Pair]) -> list[list[str]]:
    """All the references of each pair, as text to score against."""
    return [list(map(to_text, pair.references)) for pair in pairs]


def line_of(id: str) -> int:
    """A sentence's line in its set's files, from 1."""
    return int(id.rpartition(":")[2])


def read_given_pairs(pairs: Path, degraded: Path | None) -> list[Pair]:
    """A set's pairs as a system is given them: with `degraded`, the original source is gone."""
    rows = PAIRS.read(pairs)
    if not degraded:
        return rows
    sources = {row.id: row.tokens for row in DEGRADED.read(degraded)}
    return [row._replace(source=sources[row.id]) for row in rows]


def degrade_pairs(pairs: Path, degraded: Path, degraded_pairs: Path) -> None:
    """Write the pairs with degraded sources, for the phrase-based stages.

    A mask keeps the links of the word that it hides.
    """
    about = {key: value for key, value in PAIRS.about(pairs).items() if key != "format"}
    PAIRS.write(degraded_pairs, read_given_pairs(pairs, degraded), **about)


def degradation_of(degraded: Path | None) -> DegradationSettings | None:
    """The settings with which a source was degraded, if it was."""
    return DegradationSettings.parse(DEGRADED.about(degraded)["settings"]) if degraded else None


def mix(standard: list[Pair], degraded: list[Pair], share: float, seed: int) -> list[Pair]:
    """The paper's mixed setting: all standard pairs, plus a share of the degraded ones.

    With one seed, a larger share holds all of a smaller one.
    """
    order = np.random.default_rng(seed).permutation(len(degraded))
    return standard + [degraded[index] for index in order[: round(share * len(degraded))]]
