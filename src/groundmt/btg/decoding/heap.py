"""A binary max-heap of numbers with scores, in preallocated arrays."""

from typing import NamedTuple

from groundmt.runtime.kernels import Array, helper


class Heap(NamedTuple):
    """Numbers with their scores, of which the best is first."""

    scores: Array
    numbers: Array
    size: Array
    """An array of one element, since a tuple's fields cannot be reassigned."""


@helper
def push(heap: Heap, score: float, number: int) -> None:
    """Add a number with its score."""
    hole = heap.size[0]
    heap.size[0] += 1
    while hole and heap.scores[(hole - 1) // 2] < score:
        parent = (hole - 1) // 2
        heap.scores[hole], heap.numbers[hole] = heap.scores[parent], heap.numbers[parent]
        hole = parent
    heap.scores[hole], heap.numbers[hole] = score, number


@helper
def pop(heap: Heap) -> int:
    """Remove the number with the best score, and return it."""
    best: int = heap.numbers[0]
    heap.size[0] -= 1
    last, hole = heap.size[0], 0
    while 2 * hole + 1 < last:
        left, right = 2 * hole + 1, min(2 * hole + 2, last - 1)
        child = right if heap.scores[right] > heap.scores[left] else left
        if heap.scores[child] <= heap.scores[last]:
            break
        heap.scores[hole], heap.numbers[hole] = heap.scores[child], heap.numbers[child]
        hole = child
    heap.scores[hole], heap.numbers[hole] = heap.scores[last], heap.numbers[last]
    return best
