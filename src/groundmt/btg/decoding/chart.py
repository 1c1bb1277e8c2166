"""The chart, as data. `btg.decoding.cky` fills it, and `btg.decoding.kbest` reads it.

An item is one application of a rule. Items of a span that would score alike in every later merge
are recombined: the best stands for them all, and the others are linked to it as alternatives.
"""

from typing import NamedTuple

import numpy as np

from groundmt.btg.decoding.fringe import FRINGE
from groundmt.runtime.kernels import Array

# The rules. PHRASE and COPY are lexical, and GOAL closes the sentence.
PHRASE, COPY, STRAIGHT, INVERTED, GOAL = range(5)
NONE = -1

ITEM = np.dtype(
    [
        ("score", np.float64),
        # What this rule adds to two of the features.
        ("reordering", np.float64),
        ("word_given_class", np.float64),
        # What the item adds to the log odds of an inversion, as the left block and as the right.
        ("as_left", np.float64),
        ("as_right", np.float64),
        ("rule", np.int32),
        # The children in source order, as places in `Chart.kept`. A lexical rule has only `left`:
        # its option, or the word that it copies.
        ("left", np.int32),
        ("right", np.int32),
        ("split", np.int32),
        ("alternative", np.int32),
        ("width", np.int32),  # In source words.
        ("words", FRINGE),
        ("classes", FRINGE),
    ],
    align=True,
)
RANGE = np.dtype([("first", np.int32), ("end", np.int32)])


class Chart(NamedTuple):
    """Every item that the search has built for one sentence, and which of them it has kept."""

    items: Array
    kept: Array
    """The items that survived pruning, span by span, with each span's best first."""
    spans: Array
    """Each span's range in `kept`, at [end - 1, width]. A span from word 0 is under width 0."""
    sizes: Array
    """How much of `items` and of `kept` is in use."""
