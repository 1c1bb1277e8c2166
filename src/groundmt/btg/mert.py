"""Minimum error rate training (Och 2003): the weights with the best BLEU on fixed k-best lists."""

from typing import NamedTuple

import numpy as np

from groundmt.btg.bleu import bleu
from groundmt.kernels import Array, helper, kernel

_MIN_GAIN = 1e-3
_STEP_PAST_THE_LAST_CHANGE = 0.01
_NARROWEST = 1e-9  # A smaller gap between two steps or slopes is rounding error.


class Pool(NamedTuple):
    """Every translation seen so far, sentence after sentence."""

    offsets: Array
    features: Array
    statistics: Array


class Line(NamedTuple):
    """A direction in weight space."""

    direction: Array
    order: Array
    """Each sentence's translations, by rising slope."""
    slopes: Array
    """In that order."""


def line_along(pool: Pool, direction: Array) -> Line:
    slopes = pool.features @ direction
    order = _sort_each_sentence(pool.offsets, slopes)
    return Line(direction, order, slopes[order])


def normalized(weights: Array) -> Array:
    """Only the direction decides what is best, but the pruning threshold needs a fixed scale."""
    return np.asarray(weights / np.abs(weights).sum())


def optimize(pool: Pool, weights: Array, restarts: int, random: np.random.Generator) -> Array:
    """Climb from the given weights and from random ones, along the axes and random directions."""
    size = len(weights)
    directions = np.vstack([np.eye(size), random.normal(size=(size, size))])
    lines = [line_along(pool, normalized(direction)) for direction in directions]
    starts = [weights, *(weights + random.normal(size=(restarts, size)) / size)]
    peaks = [_climb(pool, lines, normalized(start)) for start in starts]
    return max(peaks, key=lambda peak: peak[0])[1]


def _climb(pool: Pool, lines: list[Line], weights: Array) -> tuple[float, Array]:
    scores = pool.features @ weights
    best = pool_bleu(pool, scores)
    improved = True
    while improved:
        improved = False
        for line in lines:
            step, value = line_search(pool, scores, line)
            if value > best + _MIN_GAIN:
                weights = normalized(weights + step * line.direction)
                scores, best, improved = pool.features @ weights, value, True
    return best, weights


@kernel
def pool_bleu(pool: Pool, scores: Array) -> float:
    """The BLEU of each sentence's highest-scoring translation."""
    totals = np.zeros(pool.statistics.shape[1], np.int64)
    for sentence in range(len(pool.offsets) - 1):
        start = pool.offsets[sentence]
        _add(
            totals, pool.statistics[start + scores[start : pool.offsets[sentence + 1]].argmax()], 1
        )
    return bleu(totals)


@kernel
def line_search(pool: Pool, scores: Array, line: Line) -> tuple[float, float]:
    """The step along the line with the best BLEU, and that BLEU. The search is exact."""
    totals = np.zeros(pool.statistics.shape[1], np.int64)
    hull, since = np.empty(len(scores), np.int64), np.empty(len(scores))
    size = 0
    for sentence in range(len(pool.offsets) - 1):
        span = pool.offsets[sentence], pool.offsets[sentence + 1]
        first, size = size, _upper_envelope(scores, line, span, hull, since, size)
        _add(totals, pool.statistics[line.order[hull[first]]], 1)

    changes = np.argsort(since[:size])[len(pool.offsets) - 1 :]
    if not len(changes):
        return 0.0, bleu(totals)
    best_step, best = since[changes[0]] - _STEP_PAST_THE_LAST_CHANGE, bleu(totals)
    for number, change in enumerate(changes):
        _add(totals, pool.statistics[line.order[hull[change]]], 1)
        _add(totals, pool.statistics[line.order[hull[change - 1]]], -1)
        start = since[change]
        is_last = number + 1 == len(changes)
        end = start + 2 * _STEP_PAST_THE_LAST_CHANGE if is_last else since[changes[number + 1]]
        value = bleu(totals)
        if value > best and end - start > _NARROWEST:
            best_step, best = (start + end) / 2, value
    return best_step, best


@helper
def _upper_envelope(
    scores: Array, line: Line, span: tuple[int, int], hull: Array, since: Array, size: int
) -> int:
    """Append the translations that are ever best, each with the step from which it is."""
    first = size
    for place in range(*span):
        score, slope = scores[line.order[place]], line.slopes[place]
        crossing = -np.inf
        while size > first:
            lead = scores[line.order[hull[size - 1]]] - score
            gain = slope - line.slopes[hull[size - 1]]
            crossing = lead / gain if gain > _NARROWEST else (np.inf if lead >= 0 else -np.inf)
            if crossing > since[size - 1]:
                break
            size -= 1
        if crossing < np.inf:
            hull[size], since[size] = place, crossing
            size += 1
    return size


@helper
def _add(totals: Array, statistics: Array, sign: int) -> None:
    for column in range(len(totals)):
        totals[column] += sign * statistics[column]


@kernel
def _sort_each_sentence(offsets: Array, slopes: Array) -> Array:
    order = np.empty(len(slopes), np.int64)
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        for rank, place in enumerate(np.argsort(slopes[start:end])):
            order[start + rank] = start + place
    return order
