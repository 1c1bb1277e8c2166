"""Numbering and discounting of n-grams, which the language model and the phrase table share."""

from typing import NamedTuple

import numpy as np

from groundmt.corpus.encoding import Ragged
from groundmt.kernels import Array
from groundmt.progress import log

_FIXED_DISCOUNTS = (0.5, 1.0, 1.5)


class Ngrams(NamedTuple):
    """The distinct n-grams of one length, numbered from 0."""

    at: Array
    """The number of the n-gram that starts at each position, or -1 if it would leave its row."""
    first: Array
    """Where each first occurs."""
    counts: Array


def number_ngrams(text: Ragged, longest: int) -> list[Ngrams]:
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
        levels.append(Ngrams(at, starts[first], counts))
    return levels


def discounts(counts: Array, what: str) -> Array:
    """What modified Kneser-Ney takes from each count (Chen and Goodman 1998)."""
    n = np.bincount(np.minimum(counts, 5), minlength=6)
    by_count = np.array([0.0, *_FIXED_DISCOUNTS])
    if n[1:4].all():
        ratio = n[1] / (n[1] + 2 * n[2])
        estimated = np.array([k - (k + 1) * ratio * n[k + 1] / n[k] for k in (1, 2, 3)])
        if (estimated > 0).all():
            return np.asarray(np.append(0.0, estimated)[np.minimum(counts, 3)])
    log.warning("Too little data to estimate the discounts of %s; using %s", what, _FIXED_DISCOUNTS)
    return np.asarray(by_count[np.minimum(counts, 3)])


def interpolate(
    counts: Array, discount: Array, contexts: Array, lower: Array
) -> tuple[Array, Array]:
    """Each event's probability given its context, and each context's weight on `lower`."""
    totals = np.maximum(np.bincount(contexts, counts), 1)
    left_over = np.bincount(contexts, discount) / totals
    return (counts - discount) / totals[contexts] + left_over[contexts] * lower, left_over
