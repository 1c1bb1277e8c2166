"""The paired bootstrap test of a difference in a corpus score (Koehn 2004)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from groundmt.scoring.scores import bleu_of

RESAMPLES = 2000
Scorer = Callable[[list[int]], float]


class Difference(NamedTuple):
    """A system's gain over a baseline, and how sure it is."""

    value: float
    low: float
    high: float
    """The ends of the 95% interval."""
    p: float
    """Two-sided."""


def paired_bootstrap(system: ArrayLike, baseline: ArrayLike, score: Scorer = bleu_of) -> Difference:
    """Test a system's gain over a baseline.

    Each side has every sentence's statistics for one or more seeds, whose scores are averaged.

    Sentences are resampled, and seeds are not.
    """
    system, baseline = np.asarray(system, float), np.asarray(baseline, float)
    times = np.vstack([np.ones(system.shape[1]), _resamples(system.shape[1])])
    differences = _mean_score(times @ system, score) - _mean_score(times @ baseline, score)
    value, resampled = differences[0], differences[1:]
    as_extreme = np.count_nonzero(np.abs(resampled - resampled.mean()) >= abs(value))
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Difference(value, low, high, (as_extreme + 1) / (RESAMPLES + 1))


def bootstrap_interval(system: ArrayLike, score: Scorer = bleu_of) -> tuple[float, float]:
    """The 95% interval of one system's own score."""
    system = np.asarray(system, float)
    low, high = np.percentile(_mean_score(_resamples(system.shape[1]) @ system, score), [2.5, 97.5])
    return low, high


def _resamples(sentences: int) -> NDArray[np.int64]:
    """[samples, sentences]: how often each is drawn."""
    return np.random.default_rng(0).multinomial(sentences, [1 / sentences] * sentences, RESAMPLES)


def _mean_score(totals: NDArray[np.float64], score: Scorer) -> NDArray[np.float64]:
    """From [seeds, samples, statistics] to [samples]."""
    scores = [list(map(score, samples)) for samples in totals.astype(int).tolist()]
    return np.asarray(np.mean(scores, axis=0))
