"""Estimates an interpolated modified Kneser-Ney language model, equal to that of KenLM's lmplz."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from groundmt.btg.settings import LanguageModelSettings
from groundmt.btg.smoothing import discounts
from groundmt.corpus.encoding import BEGIN, UNKNOWN, Ragged, Vocabulary
from groundmt.corpus.pairs import languages_of
from groundmt.corpus.sentence_files import stream_sentences
from groundmt.corpus.text.processor import TextProcessor
from groundmt.runtime import log
from groundmt.runtime.kernels import Array
from groundmt.storage.artifact import ColumnData
from groundmt.storage.schemas.phrase_based import NGRAMS
from groundmt.storage.schemas.text import PAIRS

_ROWS_AT_ONCE = 500_000


class NgramLevel(NamedTuple):
    """The distinct n-grams of one length, numbered from 0."""

    at: Array
    """The number of the n-gram that starts at each position, or -1 if it would leave its row."""
    first: Array
    """Where each first occurs."""
    counts: Array


def _number_ngrams(text: Ragged, longest: int) -> list[NgramLevel]:
    """For lengths 1 to `longest`. Each is a shorter n-gram and a word, so one sort numbers them."""
    room = np.repeat(text.offsets[1:], text.lengths()) - np.arange(len(text.values))
    radix = int(text.values.max()) + 1
    at = np.zeros(len(text.values), np.int32)
    levels = []
    for length in range(1, longest + 1):
        starts = np.flatnonzero(room >= length)
        keys = at[starts].astype(np.int64) * radix + text.values[starts + length - 1]
        _, first, numbers, counts = np.unique_all(keys)
        at = np.full(len(text.values), -1, np.int32)
        at[starts] = numbers
        levels.append(NgramLevel(at, starts[first], counts))
    return levels


def estimate(text: Ragged, vocabulary: Vocabulary, order: int) -> Iterator[ColumnData]:
    """Estimate the model, and yield it as parts of an `NGRAMS` artifact, shorter n-grams first."""
    text = text.with_boundaries()
    # A last row of just <unk> gives it a unigram, and a unigram's number is then its word's id.
    text = Ragged(np.append(text.values, UNKNOWN), np.append(text.offsets, len(text.values) + 1))
    levels = [level for level in _number_ngrams(text, order) if len(level.first)]

    probabilities: list[Array] = []
    backoffs = [np.ones(len(level.first)) for level in levels]
    for n, level in enumerate(levels):
        counts = _adjusted_counts(text, levels, n)
        if n == 0:
            counts[[BEGIN, UNKNOWN]] = 0
            contexts = np.zeros(len(counts), np.int64)
            lower = np.full(len(counts), 1 / (len(counts) - 1))
        else:
            contexts = levels[n - 1].at[level.first]
            lower = probabilities[-1][levels[n - 1].at[level.first + 1]]
        seen = np.bincount(np.minimum(counts, 5), minlength=5)
        discount = discounts(seen, "some n-grams")[np.minimum(counts, 3)]
        totals = np.maximum(np.bincount(contexts, counts), 1)
        left_over = np.bincount(contexts, discount) / totals
        probabilities.append((counts - discount) / totals[contexts] + left_over[contexts] * lower)
        if n:
            backoffs[n - 1][contexts] = left_over[contexts]
    probabilities[0][BEGIN] = 1  # It is only ever a context.

    log.info("N-grams: %s", " / ".join(str(len(level.first)) for level in levels))
    spellings = vocabulary.spellings()
    for n, level in enumerate(levels):
        for start in range(0, len(level.first), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            ngrams = text.slices(level.first[rows], level.first[rows] + n + 1)
            yield {
                "words": ngrams.as_column(spellings),
                "log10_probability": np.log10(probabilities[n][rows]).astype(np.float32),
                "log10_backoff": np.log10(backoffs[n][rows]).astype(np.float32),
            }


def _adjusted_counts(text: Ragged, levels: list[NgramLevel], n: int) -> Array:
    """Below the top order, the number of distinct words before an n-gram, if any can be."""
    level = levels[n]
    if n + 1 == len(levels):
        return level.counts.copy()
    predecessors = np.bincount(level.at[levels[n + 1].first + 1], minlength=len(level.first))
    return np.where(text.values[level.first] == BEGIN, level.counts, predecessors)


def estimate_language_model(
    pairs: Path,
    ngrams: Path,
    settings: LanguageModelSettings,
    monolingual: list[Path] | None = None,
) -> None:
    """Estimate the model from the training targets and any further text."""
    vocabulary, processor = Vocabulary(), TextProcessor.of(languages_of(pairs), "target")
    texts = [vocabulary.encode_column(PAIRS.table(pairs)["target"])]
    for path in monolingual or ():
        sentences = processor.read(stream_sentences(path), path)
        texts.append(vocabulary.encode(filter(None, sentences)))
    with NGRAMS.writing(ngrams, settings=settings) as append:
        for part in estimate(Ragged.joined(texts), vocabulary, settings.order):
            append(part)
