"""The reordering model as the decoder reads it. The flat model is one with no features.

The log odds of an inversion are a sum over features, split by what they read, so that the decoder
can compute a block's own part once for all the merges that the block enters.
"""

import math
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from groundmt.artifacts import REORDERING
from groundmt.btg.hashing import empty_table, fill_values, slot_of
from groundmt.corpus.encoding import Vocabulary
from groundmt.kernels import Array, helper

TEMPLATES = (
    ("left source", None),
    ("left target", None),
    ("left source", "left target"),
    ("right source", None),
    ("right target", None),
    ("right source", "right target"),
    ("left source", "right source"),
    ("left target", "right target"),
)
"""The words that each template reads. These eight read first words; the next eight, last words."""
LEFT, RIGHT, SOURCES, TARGETS = 0, 3, 6, 7
_LAST = len(TEMPLATES)
_WORD_BITS = 28

Ends = tuple[int, int]
"""A block's first and last word on one side."""


def feature_key(template: Any, first: Any, second: Any) -> Any:
    """For numbers or arrays. `second` is 0 in a template of one word."""
    return ((template + 1) << 2 * _WORD_BITS) | (first << _WORD_BITS) | second


_compiled_key = helper(feature_key)


class Reordering(NamedTuple):
    weights: Array
    bias: float

    @classmethod
    def read(cls, path: Path, flat: bool, source: Vocabulary, target: Vocabulary) -> Self:
        if flat:
            return cls(empty_table(0), REORDERING.about(path)["flat_bias"])
        rows = REORDERING.read(path)
        keys = []
        for template, *words, _ in rows:
            first, second = (
                0 if word is None else (source if "source" in str(role) else target).add(word)
                for role, word in zip(TEMPLATES[template % _LAST], words, strict=True)
            )
            keys.append(feature_key(template, first, second))
        table = empty_table(len(rows))
        fill_values(table, np.array(keys, np.int64), np.array([row.weight for row in rows]))
        return cls(table, REORDERING.about(path)["bias"])


def split_keys(keys: Array, source: Vocabulary, target: Vocabulary) -> dict[str, Any]:
    """The template and the two words of each key, as columns of a `REORDERING` artifact."""
    templates = (keys >> 2 * _WORD_BITS) - 1
    words = pa.array([*source.ids, *target.ids], pa.string())
    columns = {"template": templates.astype(np.int32)}
    for place, name in enumerate(("first", "second")):
        roles = np.array([str(template[place]) for template in TEMPLATES])[templates % _LAST]
        ids = (keys >> _WORD_BITS * (1 - place)) & ((1 << _WORD_BITS) - 1)
        ids += len(source) * np.char.endswith(roles, "target")
        columns[name] = words.take(pa.array(ids, mask=roles == "None"))
    return columns


@helper
def pair_odds(model: Reordering, template: int, first: Ends, second: Ends) -> float:
    """The weights of one template, for the first words and for the last."""
    at_start = slot_of(model.weights, _compiled_key(template, first[0], second[0]))
    at_end = slot_of(model.weights, _compiled_key(_LAST + template, first[1], second[1]))
    return float(at_start.value) + float(at_end.value)


@helper
def block_odds(model: Reordering, role: int, source: Ends, target: Ends) -> float:
    """What a block adds by itself, as the LEFT or the RIGHT one."""
    return (
        pair_odds(model, role, source, (0, 0))
        + pair_odds(model, role + 1, target, (0, 0))
        + pair_odds(model, role + 2, source, target)
    )


@helper
def log_probability(odds: float, inverted: bool) -> float:
    against = -odds if inverted else odds
    return -max(against, 0.0) - math.log1p(math.exp(-abs(against)))
