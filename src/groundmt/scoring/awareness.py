"""Does a system look at the picture? Scores with the right one, against scores with wrong ones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import combine_pvalues, wilcoxon

from groundmt.scoring.settings import PERMUTATIONS


class AwarenessTest(NamedTuple):
    """How much the picture matters, and two tests of whether it does at all."""

    value: float
    """The mean score with the right picture, minus the mean with the others."""
    p: float
    """The one-sided p of our permutation test. Base claims on this one."""
    elliott_chi_squared: float
    elliott_p: float
    """Elliott's (2018) p: a Wilcoxon test for each shuffle, joined by Fisher's method. The tests
    share their right-picture scores, so this p is too often small.
    """


def awareness(scores: ArrayLike) -> AwarenessTest:
    """Test the scores, which are [sentences, 1 + shuffles] with the right picture's first."""
    scores = np.asarray(scores, float)
    right, *wrong = scores.T
    tests = [wilcoxon(right, each).pvalue if (right != each).any() else 1.0 for each in wrong]
    with np.errstate(divide="ignore"):
        chi_squared, elliott_p = combine_pvalues(tests, method="fisher")
    value, p = float(np.mean(right - wrong)), _permutation_test(scores)
    return AwarenessTest(value, p, abs(float(chi_squared)), float(elliott_p))


def _permutation_test(scores: NDArray[np.float64]) -> float:
    """The p of the right picture's lead, if any of a sentence's scores could be the right one's."""
    leads, random = scores - scores[:, :1], np.random.default_rng(0)
    sentences = np.arange(len(leads))
    as_high = sum(
        leads[sentences, random.integers(leads.shape[1], size=len(leads))].sum() >= 0
        for _ in range(PERMUTATIONS)
    )
    return float(as_high + 1) / (PERMUTATIONS + 1)
