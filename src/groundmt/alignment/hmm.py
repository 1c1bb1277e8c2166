"""Link posteriors of one sentence pair in one direction, under IBM model 1 or the HMM.

Each of J observed words is emitted by one of I hidden words, or by the empty word. The functions
take `emission[j, i]` and `empty[j]`, and overwrite both with their posterior probabilities.
"""

import numpy as np

from groundmt.runtime.kernels import Array, helper, kernel

EMPTY_PROBABILITY = 0.2


@helper
def ibm1_posteriors(emission: Array, empty: Array) -> None:
    """The posteriors under IBM model 1, in which every position is equally likely."""
    observed, hidden = emission.shape
    for j in range(observed):
        total = empty[j] + emission[j].sum()
        empty[j] /= total
        for i in range(hidden):
            emission[j, i] /= total


@kernel
def hmm_posteriors(emission: Array, empty: Array, jumps: Array, jump_counts: Array) -> None:
    """The posteriors under the HMM, by forward-backward (Vogel et al. 1996).

    The middle entry of `jumps` is for a jump of zero. Position 0 lies before the first hidden word.
    Emitting from the empty word leaves the position unchanged.
    """
    observed, hidden = emission.shape
    moves = _move_probabilities(jumps, hidden)
    forward = np.zeros((observed + 1, hidden + 1))
    arrivals = np.zeros((observed, hidden))
    scales = np.empty(observed)
    forward[0, 0] = 1
    for j in range(observed):
        scales[j] = _step_forward(
            forward[j], moves, emission[j], empty[j], arrivals[j], forward[j + 1]
        )

    backward = moves[:, hidden].copy()
    backward /= (backward * forward[observed]).sum()
    onward = np.empty(hidden)
    middle = len(jumps) // 2
    for j in range(observed - 1, -1, -1):
        stay = EMPTY_PROBABILITY * empty[j] / scales[j]
        for i in range(hidden):
            onward[i] = emission[j, i] * backward[i + 1] / scales[j]
            emission[j, i] = arrivals[j, i] * backward[i + 1]
        empty[j] = 0
        for position in range(hidden + 1):
            empty[j] += forward[j, position] * stay * backward[position]
            counts = jump_counts[middle + 1 - position :]
            moved = _count_moves(forward[j, position], moves[position], onward, counts)
            backward[position] = moved + stay * backward[position]


@kernel
def _move_probabilities(jumps: Array, hidden: int) -> Array:
    """Transition probabilities from each position to each hidden word, and last to the end."""
    moves = np.empty((hidden + 1, hidden + 1))
    for position in range(hidden + 1):
        weights = jumps[len(jumps) // 2 + 1 - position :][: hidden + 1]
        scale = (1 - EMPTY_PROBABILITY) / weights.sum()
        for i in range(hidden + 1):
            moves[position, i] = weights[i] * scale
    return moves


@helper
def _step_forward(
    before: Array, moves: Array, emission: Array, empty: float, arrivals: Array, after: Array
) -> float:
    """One forward step into `after`; `arrivals` omits the empty word's share. Return the scale."""
    for position in range(len(before)):
        mass, row = before[position], moves[position]
        after[position] = mass * EMPTY_PROBABILITY * empty
        for i in range(len(arrivals)):
            arrivals[i] += mass * row[i]
    for i in range(len(arrivals)):
        arrivals[i] *= emission[i]
        after[i + 1] += arrivals[i]
    scale: float = after.sum()
    for i in range(len(arrivals)):
        arrivals[i] /= scale
    for position in range(len(after)):
        after[position] /= scale
    return scale


@helper
def _count_moves(mass: float, moves: Array, onward: Array, counts: Array) -> float:
    total = 0.0
    for i in range(len(onward)):
        flow = moves[i] * onward[i]
        counts[i] += mass * flow
        total += flow
    return total
