"""The paired bootstrap test of a difference in BLEU (Koehn 2004)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sacrebleu.metrics.bleu import BLEU

RESAMPLES = 2000


class Difference(NamedTuple):
    value: float
    low: float
    high: float
    """The ends of the 95% interval."""
    p: float
    """Two-sided."""


def paired_bootstrap(system: ArrayLike, baseline: ArrayLike) -> Difference:
    """Each side is `sentence_statistics` for one or more seeds, whose BLEU is averaged.

    Sentences are resampled, and seeds are not.
    """
    system, baseline = np.asarray(system, float), np.asarray(baseline, float)
    sentences = system.shape[1]
    drawn = np.random.default_rng(0).multinomial(sentences, [1 / sentences] * sentences, RESAMPLES)
    times = np.vstack([np.ones(sentences), drawn])
    differences = _mean_bleu(times @ system) - _mean_bleu(times @ baseline)
    value, resampled = differences[0], differences[1:]
    as_extreme = np.count_nonzero(np.abs(resampled - resampled.mean()) >= abs(value))
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Difference(value, low, high, (as_extreme + 1) / (RESAMPLES + 1))


def _mean_bleu(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    """From [seeds, samples, 9] to [samples]."""
    scores = [
        [BLEU.compute_bleu(row[:4], row[4:8], row[4], row[8], "exp").score for row in samples]
        for samples in totals.astype(int).tolist()
    ]
    return np.asarray(np.mean(scores, axis=0))
