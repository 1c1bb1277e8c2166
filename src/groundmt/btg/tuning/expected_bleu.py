"""Minimum risk training (Smith and Eisner 2006): the weights with the best expected BLEU.

A softmax over each k-best list replaces the choice of its best translation. BLEU is then a
smooth function of the weights, so a gradient can fit more of them than MERT's line search can, and
it overfits val less.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from groundmt.btg.tuning.bleu import ORDER
from groundmt.btg.tuning.mert import CandidatePool
from groundmt.runtime.kernels import Array

_SHARPNESS = 10.0
"""The factor from model scores to the softmax's logits."""
_PULL = 1.0
"""The regulariser: the cost in BLEU of moving the weights by a distance of 1."""
_BREVITY_SHARPNESS = 200.0
_MOST_STEPS = 100


def maximize(pool: CandidatePool, start: Array) -> Array:
    """Maximise expected BLEU, with an L2 penalty on the distance from `start`.

    The k-best lists are reliable only near the weights that produced them.
    """
    pool = pool._replace(statistics=pool.statistics.astype(float))

    def loss(weights: Array) -> tuple[float, Array]:
        value, gradient = expected_bleu(pool, weights)
        moved = weights - start
        return _PULL * moved @ moved - value, 2 * _PULL * moved - gradient

    options = {"maxiter": _MOST_STEPS, "ftol": 1e-6}
    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)


def expected_bleu(pool: CandidatePool, weights: Array) -> tuple[float, Array]:
    """The BLEU of the expected statistics, and its gradient with respect to the weights."""
    starts, sizes = pool.offsets[:-1], np.diff(pool.offsets)
    logits = _SHARPNESS * (pool.features @ weights)
    chances = np.exp(logits - np.repeat(np.maximum.reduceat(logits, starts), sizes))
    chances /= np.repeat(np.add.reduceat(chances, starts), sizes)
    value, slopes = _smooth_bleu(chances @ pool.statistics)
    # A translation's gain is what it would add to BLEU, less the expected gain of its list.
    gains = pool.statistics @ slopes
    gains -= np.repeat(np.add.reduceat(chances * gains, starts), sizes)
    return value, _SHARPNESS * (chances * gains) @ pool.features


def _smooth_bleu(totals: Array) -> tuple[float, Array]:
    """BLEU with a smoothed brevity penalty, and its gradient with respect to the statistics."""
    matches, ngrams, reference = totals[:ORDER] + 1e-3, totals[ORDER:-1] + 1e-3, totals[-1]
    shortfall = _BREVITY_SHARPNESS * (reference / ngrams[0] - 1)
    brevity = -np.logaddexp(0, shortfall) / _BREVITY_SHARPNESS
    value = 100 * np.exp(brevity + np.log(matches / ngrams).mean())
    by_reference = -expit(shortfall) / ngrams[0]
    slopes = np.concatenate([1 / (ORDER * matches), -1 / (ORDER * ngrams), [by_reference]])
    slopes[ORDER] -= by_reference * reference / ngrams[0]
    return float(value), value * slopes
