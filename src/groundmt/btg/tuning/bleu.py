"""BLEU on word ids, fast enough for whole k-best lists. It equals sacreBLEU with no smoothing.

A translation's statistics are its matches and its totals for n = 1 to 4, and the length of the
closest reference. Their sums over sentences give the corpus score.
"""

import math

import numpy as np

from groundmt.btg.hashing import extend_key
from groundmt.corpus.encoding import Ragged
from groundmt.runtime.kernels import Array, helper, kernel

ORDER = 4
_TOTALS, _REFERENCE_LENGTH = ORDER, 2 * ORDER
_NEARLY_ZERO = 1e-3


@kernel
def bleu_statistics(translations: Ragged, references: Ragged) -> Array:
    """The statistics of one sentence's translations, as [translations, 9]."""
    ngrams = np.sort(_ngrams_of(references.values))
    allowed = np.zeros(len(ngrams), np.int64)
    lengths = np.diff(references.offsets)
    for row in range(len(lengths)):
        reference = references.values[references.offsets[row] : references.offsets[row + 1]]
        counts = np.zeros(len(ngrams), np.int64)
        for ngram in _ngrams_of(reference):
            place = np.searchsorted(ngrams, ngram)
            counts[place] += 1
            allowed[place] = max(allowed[place], counts[place])

    statistics = np.zeros((len(translations.offsets) - 1, 2 * ORDER + 1), np.int32)
    for row in range(len(statistics)):
        words = translations.values[translations.offsets[row] : translations.offsets[row + 1]]
        _count_matches(words, ngrams, allowed.copy(), statistics[row])
        statistics[row, _REFERENCE_LENGTH] = _closest(lengths, len(words))
    return statistics


@kernel
def _ngrams_of(words: Array) -> Array:
    ngrams, count = np.empty(ORDER * len(words), np.int64), 0
    for start in range(len(words)):
        ngram = 0
        for word in words[start : start + ORDER]:
            ngrams[count] = ngram = extend_key(ngram, word)
            count += 1
    return ngrams[:count]


@kernel
def _count_matches(words: Array, ngrams: Array, allowed: Array, statistics: Array) -> None:
    for start in range(len(words)):
        ngram = 0
        for n, word in enumerate(words[start : start + ORDER]):
            ngram = extend_key(ngram, word)
            place = np.searchsorted(ngrams, ngram)
            statistics[_TOTALS + n] += 1
            if place < len(ngrams) and ngrams[place] == ngram and allowed[place]:
                allowed[place] -= 1
                statistics[n] += 1


@helper
def _closest(lengths: Array, length: int) -> int:
    """The reference length that is closest to `length`. The shorter wins a tie."""
    best: int = lengths[0]
    for other in lengths:
        if (abs(other - length), other) < (abs(best - length), best):
            best = other
    return best


@helper
def bleu(totals: Array) -> float:
    """BLEU from summed statistics, from 0 to 100.

    An order with no match gets a tiny count, and one with no n-gram is left out, so that tuning
    can still tell translations apart on a tiny corpus.
    """
    log_precision, orders = 0.0, 0
    for n in range(ORDER):
        if totals[_TOTALS + n]:
            log_precision += math.log(max(totals[n], _NEARLY_ZERO) / totals[_TOTALS + n])
            orders += 1
    if not orders:
        return 0.0
    brevity = min(0.0, 1 - totals[_REFERENCE_LENGTH] / totals[_TOTALS])
    return 100 * math.exp(brevity + log_precision / orders)
