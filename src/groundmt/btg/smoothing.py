"""Discounting of counts, which the language model and the phrase table share."""

import numpy as np

from groundmt.runtime import log
from groundmt.runtime.kernels import Array

_FIXED_DISCOUNTS = (0.5, 1.0, 1.5)
_GRID = 2.0**-20


def discounts(seen: Array, what: str | None) -> Array:
    """Modified Kneser-Ney's discounts for counts of 0, 1, 2 and 3+ (Chen and Goodman 1998).

    `seen[k]` is the number of events with count k, for k up to at least 4. With too few events, the
    discounts are fixed, and a warning names `what` they are for.
    """
    if seen[1:4].all():
        ratio = seen[1] / (seen[1] + 2 * seen[2])
        estimated = np.array([k - (k + 1) * ratio * seen[k + 1] / seen[k] for k in (1, 2, 3)])
        if (estimated > 0).all():
            return np.append(0.0, estimated)
    if what:
        log.warning(
            "Too little data to estimate the discounts of %s; using %s", what, _FIXED_DISCOUNTS
        )
    return np.array([0.0, *_FIXED_DISCOUNTS])


def exactly_summable(values: Array) -> Array:
    """Round to about six decimals, so that sums are equal in any order and any sharding."""
    return np.asarray(np.round(values / _GRID) * _GRID)
