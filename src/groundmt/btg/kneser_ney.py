"""Estimates an interpolated modified Kneser-Ney language model, equal to that of KenLM's lmplz."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from groundmt.artifacts import NGRAMS
from groundmt.btg.counting import Ngrams, discounts, interpolate, number_ngrams
from groundmt.corpus.encoding import BEGIN, UNKNOWN, Ragged, Vocabulary
from groundmt.corpus.text import languages_of, read_pairs
from groundmt.corpus.tokens import tokenize
from groundmt.files import stream_lines
from groundmt.kernels import Array
from groundmt.progress import log
from groundmt.settings.stages import LanguageModelSettings


def estimate(sentences: Iterable[Sequence[str]], order: int) -> dict[str, Any]:
    """The columns of an `NGRAMS` artifact, with the shorter n-grams first."""
    vocabulary = Vocabulary()
    text = vocabulary.encode(sentences, tagged=True)
    # A last row of just <unk> gives it a unigram, and a unigram's number is then its word's id.
    text = Ragged(np.append(text.values, UNKNOWN), np.append(text.offsets, len(text.values) + 1))
    levels = [level for level in number_ngrams(text, order) if len(level.first)]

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
        discount = discounts(counts, f"{n + 1}-grams")
        probability, left_over = interpolate(counts, discount, contexts, lower)
        probabilities.append(probability)
        if n:
            backoffs[n - 1][contexts] = left_over[contexts]
    probabilities[0][BEGIN] = 1  # It is only ever a context.

    log.info("N-grams: %s", " / ".join(str(len(level.first)) for level in levels))
    words = [
        vocabulary.decode_column(text.slices(level.first, level.first + length))
        for length, level in enumerate(levels, 1)
    ]
    return {
        "words": pa.chunked_array(words),
        "log10_probability": np.log10(np.concatenate(probabilities)).astype(np.float32),
        "log10_backoff": np.log10(np.concatenate(backoffs)).astype(np.float32),
    }


def _adjusted_counts(text: Ragged, levels: list[Ngrams], n: int) -> Array:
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
    sentences = [pair.target for pair in read_pairs(pairs)]
    corpus = languages_of(pairs)
    for path in monolingual or ():
        sentences += filter(
            None, tokenize(stream_lines(path), corpus["tokenizer"], corpus["target"], path)
        )
    NGRAMS.write_columns(ngrams, estimate(sentences, settings.order), settings=settings)
