"""Joins the links of the two directions by grow-diag-final-and (Koehn et al. 2003)."""

from typing import Any

import numpy as np

from groundmt.corpus.encoding import Ragged
from groundmt.runtime.kernels import Array, helper, kernel

Link = tuple[int, int]
"""A source position and a target position, from 0."""


@kernel
def symmetrize(target_of: Ragged, source_of: Ragged) -> tuple[Ragged, Ragged]:
    """Join the two directions, and return the source and the target position of each link.

    `target_of` has each source word's target position and `source_of` the reverse, or -1 for none.
    """
    most = len(target_of.values) + len(source_of.values)
    sources, targets = np.empty(most, np.int32), np.empty(most, np.int32)
    offsets = np.zeros(len(target_of.offsets), np.int64)
    count = 0
    for n in range(len(offsets) - 1):
        grid = _grow_diag_final_and(
            target_of.values[target_of.offsets[n] : target_of.offsets[n + 1]],
            source_of.values[source_of.offsets[n] : source_of.offsets[n + 1]],
        )
        for (i, j), linked in np.ndenumerate(grid):
            if linked:
                sources[count], targets[count], count = i, j, count + 1
        offsets[n + 1] = count
    return Ragged(sources[:count], offsets), Ragged(targets[:count], offsets)


@kernel
def _grow_diag_final_and(target_of: Array, source_of: Array) -> Array:
    """The links as a grid of [source, target]."""
    grid = np.zeros((len(target_of), len(source_of)), np.bool_)
    covered = np.zeros(len(target_of), np.bool_), np.zeros(len(source_of), np.bool_)
    candidates: list[tuple[Any, Any]] = [
        (np.int64(i), j) for j, i in enumerate(source_of) if i >= 0
    ]
    candidates += [(i, np.int64(j)) for i, j in enumerate(target_of) if j >= 0]
    for i, j in candidates:
        if target_of[i] == j and source_of[j] == i:
            grid[i, j] = covered[0][i] = covered[1][j] = True
    growing = True
    while growing:
        growing = False
        for i, j in candidates:
            if not (covered[0][i] and covered[1][j]) and _has_neighbour(grid, i, j):
                grid[i, j] = covered[0][i] = covered[1][j] = growing = True
    for i, j in candidates:
        if not (covered[0][i] or covered[1][j]):
            grid[i, j] = covered[0][i] = covered[1][j] = True
    return grid


@helper
def _has_neighbour(grid: Array, i: int, j: int) -> bool:
    for row in range(max(0, i - 1), min(grid.shape[0], i + 2)):
        for column in range(max(0, j - 1), min(grid.shape[1], j + 2)):
            if grid[row, column]:
                return True
    return False
