"""Sentences as arrays of word ids, for compiled code."""

from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groundmt.runtime.kernels import Array

RESERVED = ("<s>", "</s>", "<unk>")
"""No token can equal these, since the tokeniser escapes "<"."""
BEGIN, END, UNKNOWN = range(3)

ArrowColumn: TypeAlias = pa.Array | pa.ChunkedArray


class Ragged(NamedTuple):
    """Rows of uneven length in one array. Row `r` is `values[offsets[r]:offsets[r + 1]]`."""

    values: Array
    offsets: Array

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Self:
        """Pack a list of rows."""
        values = np.fromiter((value for row in rows for value in row), np.int32)
        return cls(values, offsets_of([len(row) for row in rows]))

    @classmethod
    def of_column(cls, column: ArrowColumn) -> Self:
        """Pack an Arrow column of lists."""
        values, lengths = pc.list_flatten(column), pc.list_value_length(column)
        return cls(np.array(values), offsets_of(lengths.to_numpy()))

    @classmethod
    def joined(cls, parts: Sequence["Ragged"]) -> Self:
        """The rows of all parts, one part after another."""
        offsets = offsets_of(np.concatenate([part.lengths() for part in parts], dtype=np.int32))
        return cls(np.concatenate([part.values for part in parts]), offsets)

    def as_column(self, spellings: pa.Array | None = None) -> pa.Array:
        """An Arrow column of lists of numbers or, given each id's spelling, of words."""
        values = self.values if spellings is None else spellings.take(self.values)
        return pa.ListArray.from_arrays(pa.array(self.offsets, pa.int32()), values)

    def with_boundaries(self) -> "Ragged":
        """A copy with <s> before each row and </s> after it."""
        places = np.repeat(self.offsets, 2)[1:-1]
        boundaries = np.tile([BEGIN, END], len(self.offsets) - 1)
        return Ragged(np.insert(self.values, places, boundaries), offsets_of(self.lengths() + 2))

    def rows(self, first: int, end: int) -> "Ragged":
        """A range of the rows."""
        offsets = self.offsets[first : end + 1]
        return Ragged(self.values[offsets[0] : offsets[-1]], offsets - offsets[0])

    def lengths(self) -> Array:
        """The length of each row."""
        return np.diff(self.offsets)

    def row_of_each_value(self) -> Array:
        """For each value, the number of its row."""
        return np.repeat(np.arange(len(self.offsets) - 1), self.lengths())

    def slices(self, starts: Array, ends: Array) -> "Ragged":
        """A row for each range of `values`."""
        offsets = offsets_of(ends - starts)
        positions = np.repeat(starts - offsets[:-1], ends - starts) + np.arange(offsets[-1])
        return Ragged(self.values[positions], offsets)


def offsets_of(lengths: Sequence[int] | Array) -> Array:
    """Where rows of these lengths start, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


class Vocabulary:
    """Numbers words in the order in which it meets them, after the reserved ones."""

    def __init__(self, words: Iterable[str] = RESERVED) -> None:
        self.ids = {word: number for number, word in enumerate(words)}
        self._spellings = pa.array([], pa.string())

    def __len__(self) -> int:
        return len(self.ids)

    def add(self, word: str) -> int:
        """The word's id. An unseen word gets the next free one."""
        return self.ids.setdefault(word, len(self.ids))

    def encode(self, sentences: Iterable[Sequence[str]]) -> Ragged:
        """The ids of each sentence's words."""
        ids, lengths = array("i"), array("i")
        for words in sentences:
            ids.extend(map(self.add, words))
            lengths.append(len(words))
        return Ragged(np.asarray(ids), offsets_of(lengths))

    def encode_words(self, column: ArrowColumn) -> Array:
        """The ids of an Arrow column of words, without a Python object for each."""
        words = pa.table([column], ["words"])["words"].dictionary_encode().combine_chunks()
        ids = np.array([self.add(word) for word in words.dictionary.to_pylist()], np.int32)
        return np.asarray(ids[words.indices.to_numpy()])

    def encode_column(self, column: ArrowColumn) -> Ragged:
        """The ids of an Arrow column of word lists."""
        lengths = pc.list_value_length(column).to_numpy()
        return Ragged(self.encode_words(pc.list_flatten(column)), offsets_of(lengths))

    def spellings(self) -> pa.Array:
        """Each id's word."""
        if len(self._spellings) != len(self.ids):  # A large vocabulary takes long to convert.
            self._spellings = pa.array(list(self.ids), pa.string())
        return self._spellings
