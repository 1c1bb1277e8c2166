"""Sentences as arrays of word ids, for compiled code."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from groundmt.kernels import Array

RESERVED = ("<s>", "</s>", "<unk>")
"""No token can equal these, since the tokeniser escapes "<"."""
BEGIN, END, UNKNOWN = range(3)


class Ragged(NamedTuple):
    """Row `r` is `values[offsets[r]:offsets[r + 1]]`."""

    values: Array
    offsets: Array

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Self:
        values = np.fromiter((value for row in rows for value in row), np.int32)
        return cls(values, offsets_of([len(row) for row in rows]))

    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def row_of_each_value(self) -> Array:
        return np.repeat(np.arange(len(self.offsets) - 1), self.lengths())

    def slices(self, starts: Array, ends: Array) -> "Ragged":
        """A row for each range of `values`."""
        offsets = offsets_of(ends - starts)
        positions = np.repeat(starts - offsets[:-1], ends - starts) + np.arange(offsets[-1])
        return Ragged(self.values[positions], offsets)

    def take(self, rows: Array) -> "Ragged":
        return self.slices(self.offsets[rows], self.offsets[rows + 1])


def offsets_of(lengths: Sequence[int] | Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


class Vocabulary:
    """Numbers words in the order in which it meets them, after the reserved ones."""

    def __init__(self, words: Iterable[str] = RESERVED) -> None:
        self.ids = {word: number for number, word in enumerate(words)}

    def __len__(self) -> int:
        return len(self.ids)

    def add(self, word: str) -> int:
        return self.ids.setdefault(word, len(self.ids))

    def encode(self, sentences: Iterable[Sequence[str]], tagged: bool = False) -> Ragged:
        before, after = ([BEGIN], [END]) if tagged else ([], [])
        return Ragged.of([[*before, *map(self.add, words), *after] for words in sentences])

    def encode_column(self, column: pa.ChunkedArray) -> Ragged:
        """The same for an Arrow column of word lists, without a Python object for each word."""
        lists = column.combine_chunks()
        words = lists.flatten().dictionary_encode()
        ids = np.array([self.add(word) for word in words.dictionary.to_pylist()], np.int32)
        return Ragged(ids[words.indices.to_numpy()], offsets_of(lists.value_lengths().to_numpy()))

    def decode_column(self, rows: Ragged) -> pa.Array:
        words = pa.array(list(self.ids), pa.string()).take(rows.values)
        return pa.ListArray.from_arrays(pa.array(rows.offsets, pa.int32()), words)
