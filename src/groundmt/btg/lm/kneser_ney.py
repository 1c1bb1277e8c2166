"""Estimates an interpolated modified Kneser-Ney language model, equal to that of KenLM's lmplz.

It works up from single words, and holds the n-grams of no more than three lengths at a time.
"""

from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from groundmt.btg.lm.counting import NgramLevel, number_ngrams
from groundmt.btg.settings import LanguageModelSettings
from groundmt.btg.smoothing import discounts
from groundmt.corpus.encoding import BEGIN, UNKNOWN, Ragged, Vocabulary
from groundmt.corpus.pairs import encoded_side, languages_of
from groundmt.corpus.sentence_files import stream_sentences
from groundmt.corpus.text.processor import TextProcessor
from groundmt.runtime import log
from groundmt.runtime.kernels import Array
from groundmt.storage.artifact import ColumnData
from groundmt.storage.schemas.phrase_based import NGRAMS

_ROWS_AT_ONCE = 200_000
_SHORTEST_PRUNED = 3


class _Estimates(NamedTuple):
    """The probability of each n-gram of one length, and whether the model lists it."""

    level: NgramLevel
    probabilities: Array
    kept: Array


def estimate(
    text: Ragged, vocabulary: Vocabulary, order: int, prune: bool = False, quiet: bool = False
) -> Iterator[ColumnData]:
    """Estimate the model, and yield it as parts of an `NGRAMS` artifact, shorter n-grams first.

    To `prune` is to leave out the n-grams of three words or more that occur once, as lmplz's
    `--prune 0 0 1` does. With `quiet`, fixed discounts get no warning.
    """
    text = text.with_boundaries()
    # A last row of just <unk> gives it a unigram, and a unigram's number is then its word's id.
    values = np.append(text.values, UNKNOWN).astype(np.int32)
    text = Ragged(values, np.append(text.offsets, len(values)))
    shorter = None
    for level, longer in pairwise(chain(number_ngrams(text, order), [None])):
        assert level is not None
        counts = _adjusted_counts(text, level, longer)
        kept = level.counts > (prune and level.length >= _SHORTEST_PRUNED)
        seen = np.bincount(np.minimum(counts, 5), minlength=5)
        taken = discounts(seen, None if quiet else "some n-grams")[np.minimum(counts, 3)]
        taken[~kept] = counts[~kept]
        probabilities, backoffs = _interpolated(level, counts, taken, shorter)
        if shorter:
            yield from _entries(text, vocabulary, shorter, backoffs)
        shorter = _Estimates(level, probabilities, kept)
    assert shorter is not None
    yield from _entries(text, vocabulary, shorter, np.ones(len(shorter.kept), np.float32))


def _adjusted_counts(text: Ragged, level: NgramLevel, longer: NgramLevel | None) -> Array:
    """Below the top order, the number of distinct words before an n-gram, if any can be."""
    counts = level.counts.copy()
    if longer:
        predecessors = np.bincount(level.at[longer.first + 1], minlength=len(counts))
        np.copyto(counts, predecessors, where=text.values[level.first] != BEGIN)
    if level.length == 1:
        counts[[BEGIN, UNKNOWN]] = 0
    return counts


def _interpolated(
    level: NgramLevel, counts: Array, taken: Array, shorter: _Estimates | None
) -> tuple[Array, Array]:
    """Each n-gram's probability, and each shorter one's backoff.

    What is `taken` from the counts after a context is shared out by the shorter n-grams.
    """
    if not shorter:
        probabilities = (counts - taken + taken.sum() / (len(counts) - 1)) / counts.sum()
        probabilities[BEGIN] = 1  # It is only ever a context.
        return probabilities, np.ones(0)
    contexts, size = shorter.level.at[level.first], len(shorter.kept)
    totals, backoffs = np.bincount(contexts, counts, size), np.bincount(contexts, taken, size)
    probabilities = shorter.probabilities[shorter.level.at[level.first + 1]]
    probabilities *= backoffs[contexts]
    probabilities += counts - taken
    probabilities /= totals[contexts]
    return probabilities, np.divide(backoffs, totals, out=np.ones(size), where=totals > 0)


def _entries(
    text: Ragged, vocabulary: Vocabulary, estimates: _Estimates, backoffs: Array
) -> Iterator[ColumnData]:
    level = estimates.level
    listed = np.flatnonzero(estimates.kept)
    spellings = vocabulary.spellings()
    log.info("%d-grams: %d of %d kept", level.length, len(listed), len(estimates.kept))
    for start in range(0, len(listed), _ROWS_AT_ONCE):
        rows = listed[start : start + _ROWS_AT_ONCE]
        ngrams = text.slices(level.first[rows], level.first[rows] + level.length)
        yield {
            "words": ngrams.as_column(spellings),
            "log10_probability": np.log10(estimates.probabilities[rows]).astype(np.float32),
            "log10_backoff": np.log10(backoffs[rows]).astype(np.float32),
        }


def target_text(pairs: Path, monolingual: list[Path] | None) -> tuple[Ragged, Vocabulary]:
    """The training targets and any further text, as word ids."""
    vocabulary, processor = Vocabulary(), TextProcessor.of(languages_of(pairs), "target")
    texts = [encoded_side(pairs, "target", vocabulary)]
    for path in monolingual or ():
        sentences = processor.read(stream_sentences(path), path)
        texts.append(vocabulary.encode(filter(None, sentences)))
    return Ragged.joined(texts), vocabulary


def estimate_language_model(
    pairs: Path,
    ngrams: Path,
    settings: LanguageModelSettings,
    monolingual: list[Path] | None = None,
) -> None:
    """Estimate the model from the training targets and any further text."""
    text, vocabulary = target_text(pairs, monolingual)
    parts = estimate(text, vocabulary, settings.order, settings.prunes(len(text.values)))
    NGRAMS.write_parts(ngrams, parts, settings=settings)
