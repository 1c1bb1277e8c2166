"""Minimum error rate training (Och 2003): the weights with the best BLEU on fixed k-best lists."""

from itertools import cycle
from typing import NamedTuple

import numpy as np

from groundmt.btg.tuning.bleu import bleu
from groundmt.runtime.kernels import Array, helper, kernel

StepRange = tuple[float, float]

_MIN_GAIN = 5e-3
_NARROWEST = 1e-9  # A smaller gap between two steps or slopes is rounding error.


class CandidatePool(NamedTuple):
    """Every translation seen so far, sentence after sentence."""

    offsets: Array
    features: Array
    statistics: Array


class SearchLine(NamedTuple):
    """A direction in weight space."""

    direction: Array
    order: Array
    """Each sentence's translations, by rising slope."""
    slopes: Array
    """The translations' slopes, sorted by `order`."""


class _Envelope(NamedTuple):
    """The upper envelope: each sentence's translations that are best at some step in `steps`."""

    places: Array
    since: Array
    """For each translation, the step from which it is best."""
    steps: StepRange


def line_along(pool: CandidatePool, direction: Array) -> SearchLine:
    """Prepare a direction for the line search, by sorting the translations by their slope."""
    slopes = pool.features @ direction
    order = _sort_each_sentence(pool.offsets, slopes)
    return SearchLine(direction, order, slopes[order])


def optimize(
    pool: CandidatePool, weights: Array, reach: Array, restarts: int, random: np.random.Generator
) -> Array:
    """Climb from the given weights and from random ones, along the axes and random directions.

    No weight moves by more than its `reach`, since the k-best lists are reliable only near the
    weights that produced them.
    """
    size = len(weights)
    directions = np.vstack([np.eye(size), random.normal(size=(size, size))]) * reach
    lines = [line_along(pool, direction) for direction in directions]
    box = np.array([weights - reach, weights + reach])
    starts = [weights, *random.uniform(box[0], box[1], (restarts, size))]
    peaks = [_climb(pool, lines, box, start) for start in starts]
    return max(peaks, key=lambda peak: peak[0])[1]


def _climb(
    pool: CandidatePool, lines: list[SearchLine], box: Array, weights: Array
) -> tuple[float, Array]:
    scores = pool.features @ weights
    best, failures = pool_bleu(pool, scores), 0
    for line in cycle(lines):
        moving = line.direction != 0
        walls = np.sort((box - weights)[:, moving] / line.direction[moving], axis=0)
        step, value = line_search(pool, scores, line, (walls[0].max(), walls[1].min()))
        if value > best + _MIN_GAIN:
            weights = weights + step * line.direction
            scores, best, failures = pool.features @ weights, value, 0
        failures += 1
        if failures == len(lines):
            break
    return best, weights


@kernel
def pool_bleu(pool: CandidatePool, scores: Array) -> float:
    """The BLEU of each sentence's highest-scoring translation."""
    totals = np.zeros(pool.statistics.shape[1], np.int64)
    for sentence in range(len(pool.offsets) - 1):
        start = pool.offsets[sentence]
        best = start + scores[start : pool.offsets[sentence + 1]].argmax()
        _add(totals, pool.statistics[best], 1)
    return bleu(totals)


@kernel
def line_search(
    pool: CandidatePool, scores: Array, line: SearchLine, steps: StepRange
) -> tuple[float, float]:
    """The step in the interval with the best BLEU, and that BLEU. The search is exact."""
    totals = np.zeros(pool.statistics.shape[1], np.int64)
    envelope = _Envelope(np.empty(len(scores), np.int64), np.empty(len(scores) + 1), steps)
    places, since, _ = envelope
    size = 0
    for sentence in range(len(pool.offsets) - 1):
        span = pool.offsets[sentence], pool.offsets[sentence + 1]
        first, size = size, _extend_envelope(envelope, size, scores, line, span)
        _add(totals, pool.statistics[line.order[places[first]]], 1)

    since[size] = steps[1]
    best_step, best, start = 0.0, -1.0, steps[0]
    for change in np.argsort(since[: size + 1]):
        if since[change] - start > _NARROWEST and bleu(totals) > best:
            best_step, best = (start + since[change]) / 2, bleu(totals)
        start = since[change]
        if steps[0] < start < steps[1]:
            _add(totals, pool.statistics[line.order[places[change]]], 1)
            _add(totals, pool.statistics[line.order[places[change - 1]]], -1)
    return best_step, best


@helper
def _extend_envelope(
    envelope: _Envelope, size: int, scores: Array, line: SearchLine, span: tuple[int, int]
) -> int:
    """Append one sentence's upper envelope, and return the new size."""
    places, since, (low, high) = envelope
    first = size
    for place in range(*span):
        score, slope = scores[line.order[place]], line.slopes[place]
        crossing = low
        while size > first:
            lead = scores[line.order[places[size - 1]]] - score
            gain = slope - line.slopes[places[size - 1]]
            crossing = lead / gain if gain > _NARROWEST else (np.inf if lead >= 0 else -np.inf)
            if crossing > since[size - 1]:
                break
            size -= 1
        if crossing < high or size == first:
            places[size], since[size] = place, max(crossing, low)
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
