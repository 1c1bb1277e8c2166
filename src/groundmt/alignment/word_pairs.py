"""The counts of all pairs of a source word and a target word that share a sentence pair.

Each source word has a hash table of its own, sized for the target words that it meets. Together
they take 18 bytes for each pair, and a rare word's table fits in a few cache lines.
"""

from typing import NamedTuple, Self

import numpy as np

from groundmt.corpus.encoding import Ragged, offsets_of
from groundmt.runtime.kernels import Array, helper, kernel

_PAIR = np.dtype([("target", np.int32), ("count", np.float32), ("next_count", np.float32)])
_FREE = 0  # No word of a text has this id.
_GOLDEN = 0x9E3779B1


class WordPairs(NamedTuple):
    """The count of each pair of words in this round of EM, and in the next."""

    slots: Array
    offsets: Array
    """Where each source word's table starts."""

    @classmethod
    def of(cls, source: Ragged, target: Ragged) -> Self:
        """Make room for every pair of words that meet in the text, with every count at 1."""
        by_word = source.row_of_each_value()[np.argsort(source.values)]
        sentences = Ragged(by_word, offsets_of(np.bincount(source.values)))
        partners = _count_partners(sentences, target, int(target.values.max(initial=0)) + 1)
        offsets = offsets_of(partners * 3 // 2)
        slots = np.zeros(offsets[-1], _PAIR)
        slots["count"] = 1
        pairs = cls(slots, offsets)
        _claim_slots(pairs, sentences, target)
        return pairs

    def start_next_round(self) -> None:
        """Make the new counts the current ones, and start counting from zero."""
        self.slots["count"] = self.slots["next_count"]
        self.slots["next_count"] = 0


@kernel
def _count_partners(sentences: Ragged, target: Ragged, target_words: int) -> Array:
    """The number of distinct target words that each source word meets in its `sentences`."""
    partners = np.zeros(len(sentences.offsets) - 1, np.int64)
    last_met = np.full(target_words, -1, np.int32)
    for word in range(len(partners)):
        for n in sentences.values[sentences.offsets[word] : sentences.offsets[word + 1]]:
            for other in target.values[target.offsets[n] : target.offsets[n + 1]]:
                if last_met[other] != word:
                    partners[word] += 1
                    last_met[other] = word
    return partners


@kernel
def _claim_slots(pairs: WordPairs, sentences: Ragged, target: Ragged) -> None:
    """Give each pair its slot in advance, so that threads can share the tables."""
    for word in range(len(sentences.offsets) - 1):
        for n in sentences.values[sentences.offsets[word] : sentences.offsets[word + 1]]:
            for other in target.values[target.offsets[n] : target.offsets[n + 1]]:
                pairs.slots[place_of(pairs, word, other)].target = other


@helper
def place_of(pairs: WordPairs, source: int, target: int) -> int:
    """The pair's slot, or else the free one in which it would go."""
    start, end = pairs.offsets[source], pairs.offsets[source + 1]
    place: int = start + (((target * _GOLDEN) & 0xFFFFFFFF) * (end - start) >> 32)
    while pairs.slots[place].target != target and pairs.slots[place].target != _FREE:
        place = place + 1 if place + 1 < end else start
    return place
