"""Is a difference in a corpus score more than chance, in the sentences and in the seeds?

The sentences are resampled, as in the paired bootstrap (Koehn 2004). There are too few seeds to
resample, so each sample is shifted by a draw of their mean's error, as in Welch's t test.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from groundmt.scoring.scores import bleu_of

RESAMPLES = 2000
Scorer = Callable[[list[int]], float]
Floats = NDArray[np.float64]


class Difference(NamedTuple):
    """A system's gain over a baseline, and how sure it is."""

    value: float
    low: float
    high: float
    """The ends of the 95% interval."""
    p: float
    """The two-sided p value."""


def paired_bootstrap(system: ArrayLike, baseline: ArrayLike, score: Scorer = bleu_of) -> Difference:
    """Test a system's gain over a baseline.

    Each side has every sentence's statistics for one or more seeds, whose scores are averaged. With
    one seed on both sides, the test covers the sentences alone.
    """
    own, other = _scores(system, score), _scores(baseline, score)
    return _tested(own.mean(0) - other.mean(0), _seed_errors(own[:, 0], other[:, 0]))


def bootstrap(system: ArrayLike, score: Scorer = bleu_of) -> Difference:
    """One system's own score, with its interval and its test against zero."""
    own = _scores(system, score)
    return _tested(own.mean(0), _seed_errors(own[:, 0]))


def _scores(statistics: ArrayLike, score: Scorer) -> Floats:
    """[seeds, 1 + resamples]: each seed's score of the real set, and then of each sample."""
    statistics = np.asarray(statistics, float)
    totals = _times_drawn(statistics.shape[1]) @ statistics
    return np.array([list(map(score, samples)) for samples in totals.astype(int).tolist()])


@lru_cache(maxsize=1)
def _times_drawn(sentences: int) -> Floats:
    """How often each sample draws each sentence, [1 + resamples, sentences]. Row 0 is all ones."""
    drawn = np.random.default_rng(0).multinomial(sentences, [1 / sentences] * sentences, RESAMPLES)
    return np.vstack([np.ones(sentences), drawn])


def _seed_errors(*sides: Floats) -> Floats:
    """[resamples]: how far other seeds might move the difference of the sides' mean scores."""
    repeated = [scores for scores in sides if len(scores) > 1]
    if not any(np.ptp(scores) for scores in repeated):
        return np.zeros(RESAMPLES)
    if len(repeated) == 1:  # A side with one seed is taken to vary as much as the other.
        variance = repeated[0].var(ddof=1) * sum(1 / len(scores) for scores in sides)
        degrees_of_freedom = len(repeated[0]) - 1
    else:
        shares = np.array([scores.var(ddof=1) / len(scores) for scores in sides])
        variance = shares.sum()
        degrees_of_freedom = variance**2 / (shares**2 / [len(s) - 1 for s in sides]).sum()
    # The samples are in a random order, so the t distribution's quantiles need no shuffling.
    quantiles = stdtrit(degrees_of_freedom, (np.arange(RESAMPLES) + 0.5) / RESAMPLES)
    return np.asarray(np.sqrt(variance) * quantiles)


def _tested(values: Floats, seed_errors: Floats) -> Difference:
    value, resampled = values[0], values[1:] + seed_errors
    as_extreme = np.count_nonzero(np.abs(resampled - resampled.mean()) >= abs(value))
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Difference(*map(float, (value, low, high, (as_extreme + 1) / (RESAMPLES + 1))))


def holm(ps: Sequence[float]) -> list[float]:
    """Each p, corrected for the number of tests by Holm's (1979) method."""
    order = np.argsort(ps)
    corrected = np.maximum.accumulate(np.asarray(ps)[order] * np.arange(len(ps), 0, -1))
    return [float(min(1, p)) for p in corrected[np.argsort(order)]]
