"""The phrase table as the decoder reads it: from the hash of a source phrase to its options."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from groundmt.btg.hashing import empty_table, extend_key, slot_of
from groundmt.corpus.encoding import Ragged, Vocabulary
from groundmt.runtime.kernels import Array, helper, kernel
from groundmt.storage.schemas.phrase_based import PHRASES

PHRASE_SCORES = 4


class PhraseTable(NamedTuple):
    """Each source phrase's options: their target words and their four scores."""

    sources: Array
    """A hash table from each source phrase to its first option (link) and option count (value)."""
    words: Array
    offsets: Array
    """The target words of option `o` are `words[offsets[o]:offsets[o + 1]]`."""
    scores: Array
    """[options, 4]"""
    longest_source: int
    longest_target: int
    most_options: int

    @classmethod
    def read(cls, path: Path, source: Vocabulary, target: Vocabulary) -> Self:
        """Build the table from a `PHRASES` artifact."""
        size = PHRASES.size(path)
        keys, scores = np.empty(size, np.int64), np.empty((size, PHRASE_SCORES), np.float32)
        offsets, words = np.zeros(size + 1, np.int64), []
        end = longest_source = 0
        for batch in PHRASES.batches(path):
            start, end = end, end + len(batch)
            sources, targets = source.encode_column(batch[0]), target.encode_column(batch[1])
            longest_source = max(longest_source, int(sources.lengths().max()))
            _hash_rows(sources, keys[start:end])
            offsets[start : end + 1] = offsets[start] + targets.offsets
            words.append(targets.values)
            scores[start:end] = batch[2].flatten().to_numpy().reshape(-1, PHRASE_SCORES)
        all_words, longest_target = np.concatenate(words), int(np.diff(offsets).max())
        words.clear()
        table = empty_table(int(np.count_nonzero(keys[1:] != keys[:-1])) + 1)
        _index_options(table, keys)
        most_options = int(table["value"].max())
        return cls(table, all_words, offsets, scores, longest_source, longest_target, most_options)


@helper
def _key_of(phrase: Array) -> int:
    key = 0
    for word in phrase:
        key = extend_key(key, word)
    return key


@kernel
def _hash_rows(phrases: Ragged, keys: Array) -> None:
    for row in range(len(keys)):
        keys[row] = _key_of(phrases.values[phrases.offsets[row] : phrases.offsets[row + 1]])


@kernel
def _index_options(table: Array, keys: Array) -> None:
    for option, key in enumerate(keys):
        slot = slot_of(table, key)
        if not slot.key:
            slot.key, slot.link = key, option
        slot.value += 1


@helper
def options_of(table: PhraseTable, phrase: Array) -> tuple[int, int]:
    """The range of the phrase's options; empty if it has none."""
    if len(phrase) > table.longest_source:
        return 0, 0
    slot = slot_of(table.sources, _key_of(phrase))
    return int(slot.link), slot.link + int(slot.value)


@helper
def words_of(table: PhraseTable, option: int) -> slice:
    """Where an option's target words lie in `table.words`."""
    return slice(table.offsets[option], table.offsets[option + 1])
