"""Each epoch cuts the same words into other subwords, much as in Provilkov et al. (2020).

SentencePiece has their BPE-dropout, but under one seed its draws differ from process to process.
BPE-dropout skips merges as it cuts a word, so it can reach a few more cuts than this module.
"""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from groundmt.neural.batches import Example
from groundmt.neural.objectives import LOSS_TERMS
from groundmt.neural.subwords import FIRST_WORD


def last_merges(pieces: Sequence[str]) -> dict[int, tuple[int, int]]:
    """The two subwords that each longer one is merged from. BPE merges into the lowest id first."""
    ids = {piece: id for id, piece in enumerate(pieces) if id >= FIRST_WORD}
    merges = {}
    for piece, id in ids.items():
        parts = list(piece)
        while len(parts) > 2:
            ranks = [ids.get(left + right, len(pieces)) for left, right in pairwise(parts)]
            place = ranks.index(min(ranks))
            parts[place : place + 2] = ["".join(parts[place : place + 2])]
        if len(parts) == 2 and all(part in ids for part in parts):
            merges[id] = ids[parts[0]], ids[parts[1]]
    return merges


class SubwordDropout:
    """Undoes each subword's last merge with a given probability, and then its halves' likewise."""

    def __init__(self, pieces: Sequence[str], rate: float) -> None:
        self._merges, self._rate = last_merges(pieces), rate

    def __call__(self, example: Example, random: np.random.Generator) -> Example:
        """The example cut anew. A subword's label is shared equally among its parts."""
        source = [self._parts(id, random) for id in example.source.ids]
        target = [self._parts(id, random) for id in example.target]
        labels = dict(example.labels)
        for name, values in example.labels.items():
            if LOSS_TERMS[name].per == "target":
                shared = zip(values, target, strict=False)  # END has no label.
                labels[name] = [value / len(parts) for value, parts in shared for _ in parts]
        return Example(example.source._replace(ids=[*chain(*source)]), [*chain(*target)], labels)

    def _parts(self, id: int, random: np.random.Generator) -> list[int]:
        if id in self._merges and random.random() < self._rate:
            return [part for half in self._merges[id] for part in self._parts(half, random)]
        return [id]
