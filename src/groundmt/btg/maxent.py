"""The reordering model as the decoder reads it. The flat model is one with no features.

The log odds of an inversion are a sum of feature weights. Features that read only one block are
summed apart, so that the decoder computes them once for all the merges of that block.
"""

import math
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow.compute as pc

from groundmt.btg.hashing import empty_table, fill_values, slot_of
from groundmt.corpus.encoding import Vocabulary
from groundmt.runtime.kernels import Array, helper
from groundmt.storage.schemas.phrase_based import REORDERING

TEMPLATES = (
    ("left_source", None),
    ("left_target", None),
    ("left_source", "left_target"),
    ("right_source", None),
    ("right_target", None),
    ("right_source", "right_target"),
    ("left_source", "right_source"),
    ("left_target", "right_target"),
)
"""The words that each template reads: templates 0-7 read first words, and 8-15 last words."""
LEFT, RIGHT, SOURCES, TARGETS = 0, 3, 6, 7
_LAST = len(TEMPLATES)
_WORD_BITS = 28

Ends = tuple[int, int]
"""A block's first and last word on one side."""


def feature_key(template: Any, first: Any, second: Any) -> Any:
    """Pack a template and its word ids (numbers or arrays) into a key. `second` is 0 if unused."""
    return ((template + 1) << 2 * _WORD_BITS) | (first << _WORD_BITS) | second


_compiled_key = helper(feature_key)


class ReorderingModel(NamedTuple):
    """The features' weights in a hash table, and the log odds with no feature."""

    weights: Array
    bias: float
    flat_bias: float

    @classmethod
    def read(cls, path: Path, source: Vocabulary, target: Vocabulary) -> Self:
        """Build the table from a `REORDERING` artifact."""
        rows, about = REORDERING.table(path), REORDERING.about(path)
        table = empty_table(len(rows))
        for template, roles in enumerate(TEMPLATES * 2):
            features = rows.filter(pc.equal(rows["template"], template))
            first, second = (
                (source if "source" in role else target).encode_words(column) if role else 0
                for role, column in zip(roles, features.columns[1:3], strict=True)
            )
            keys = feature_key(template, np.int64(first), second)
            fill_values(table, keys, np.array(features["weight"]))
        return cls(table, about["bias"], about["flat_bias"])

    def flat(self) -> Self:
        """The flat model, which gives every inversion the same probability."""
        return self._replace(weights=empty_table(0), bias=self.flat_bias)


@helper
def pair_odds(model: ReorderingModel, template: int, first: Ends, second: Ends) -> float:
    """The sum of one template's two weights: for the blocks' first words and for their last."""
    at_start = slot_of(model.weights, _compiled_key(template, first[0], second[0]))
    at_end = slot_of(model.weights, _compiled_key(_LAST + template, first[1], second[1]))
    return float(at_start.value) + float(at_end.value)


@helper
def block_odds(model: ReorderingModel, role: int, source: Ends, target: Ends) -> float:
    """What one block alone adds to the log odds of an inversion, in the role LEFT or RIGHT."""
    return (
        pair_odds(model, role, source, (0, 0))
        + pair_odds(model, role + 1, target, (0, 0))
        + pair_odds(model, role + 2, source, target)
    )


@helper
def log_probability(odds: float, inverted: bool) -> float:
    """The log probability of a merge's order, from the log odds of an inversion."""
    against = -odds if inverted else odds
    return -max(against, 0.0) - math.log1p(math.exp(-abs(against)))
