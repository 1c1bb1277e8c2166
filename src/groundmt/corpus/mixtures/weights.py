"""A set's weight says how often each of its pairs is trained on."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from groundmt.storage.schemas.text import PAIRS


def weights_of_sets(pairs: Path) -> dict[str, float]:
    """Each set's weight in a mixture's file. Empty for the file of one set."""
    return dict(PAIRS.about(pairs).get("weights", {}))


def repeated(weights: NDArray[np.float64], random: np.random.Generator) -> NDArray[np.int64]:
    """Each index as often as its weight says. Of those with a weight of 2.5, half come thrice."""
    times = weights.astype(int)
    for weight in np.unique(weights[weights > times]):
        own = np.flatnonzero(weights == weight)
        times[random.choice(own, max(1, round(weight % 1 * len(own))), replace=False)] += 1
    return np.repeat(np.arange(len(weights)), times)
