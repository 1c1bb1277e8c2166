"""Logistic regression with a Gaussian prior, on features that are present or absent.

It is fitted by dual coordinate ascent (Shalev-Shwartz and Zhang 2013), whose number of passes does
not grow with the data. An example takes 4 bytes for each feature, where scikit-learn's take 28.
"""

import math

import numpy as np

from groundmt.runtime import log
from groundmt.runtime.kernels import Array, helper, kernel

ABSENT = -1
_TOLERANCE = 1e-4
_MOST_PASSES = 500


def fit(features: Array, truth: Array, examples: Array, size: int, variance: float) -> Array:
    """Fit `size` weights, followed by the bias, to the rows `examples` of the feature ids."""
    weights, duals = np.zeros(size + 1), np.zeros(len(truth))
    random = np.random.default_rng(0)
    for _ in range(_MOST_PASSES):
        order = random.permutation(examples)
        if _improve(weights, duals, features, truth, order, variance) < _TOLERANCE:
            return weights
    log.warning("MaxEnt stopped before it converged. Lower `reordering.prior_variance`.")
    return weights


@kernel
def _improve(
    weights: Array, duals: Array, features: Array, truth: Array, order: Array, variance: float
) -> float:
    """One pass over the examples. Return the mean gap between dual and error, 0 at the optimum."""
    step = 1 / (1 + variance * (features.shape[1] + 1) / 4)
    distance = 0.0
    for example in order:
        error = truth[example] - 1 / (1 + math.exp(-_odds(weights, features[example])))
        distance += abs(error - duals[example])
        change = step * (error - duals[example])
        duals[example] += change
        weights[-1] += variance * change
        for feature in features[example]:
            if feature != ABSENT:
                weights[feature] += variance * change
    return distance / len(order)


@helper
def _odds(weights: Array, features: Array) -> float:
    odds: float = weights[-1]
    for feature in features:
        if feature != ABSENT:
            odds += weights[feature]
    return odds


def predict(weights: Array, features: Array) -> Array:
    """Whether each example is more likely true than false."""
    return np.asarray(weights[features].sum(axis=1, where=features != ABSENT) + weights[-1] > 0)
