"""One direction of the alignment model, and the M step that estimates it."""

from typing import NamedTuple, Self

import numpy as np

from groundmt.corpus.encoding import Ragged
from groundmt.runtime.kernels import Array

FLOOR = 1e-12
_UNIFORM_JUMP_SHARE = 0.02
# Agreement leaves many words unlinked, and each of them multiplies the phrase pairs around it.
_EMPTY_WORD_HANDICAP = 0.1


class ExpectedCounts(NamedTuple):
    """One side's expected counts in a round of EM, apart from those of word pairs."""

    linked: Array
    unlinked: Array
    """For each word id, how often it is `linked` and `unlinked`."""
    jumps: Array
    """The count of each jump width between positions of the other side."""


class SideModel(NamedTuple):
    """One side's text, and the model that emits it from the other."""

    text: Ragged
    scales: Array
    """For each word id, the factor that turns a pair's count into a probability given that word."""
    empty: Array
    """For each word id, its probability given the empty word."""
    jumps: Array
    counts: ExpectedCounts
    partners: Array
    """For each word of the text, its likeliest position in the other sentence, or -1."""

    @classmethod
    def uniform(cls, text: Ragged, longest_other: int) -> Self:
        """The model from which EM starts, in which everything is equally likely."""
        by_word, jumps = np.ones(text.values.max(initial=0) + 1), np.ones(2 * longest_other + 3)
        counts = ExpectedCounts(*map(np.zeros_like, (by_word, by_word, jumps)))
        return cls(text, by_word, by_word, jumps, counts, np.full(len(text.values), -1, np.int32))

    def maximized(self) -> Self:
        """The next round's model: the M step, which turns the counts into probabilities."""
        linked, unlinked, jumps = self.counts
        return self._replace(
            scales=1 / np.maximum(linked, FLOOR),
            empty=_EMPTY_WORD_HANDICAP * unlinked / max(unlinked.sum(), FLOOR) + FLOOR,
            jumps=jumps / max(jumps.sum(), FLOOR) + _UNIFORM_JUMP_SHARE / len(jumps),
            counts=ExpectedCounts(*map(np.zeros_like, self.counts)),
        )
