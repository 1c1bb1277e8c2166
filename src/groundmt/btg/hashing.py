"""A hash table with linear probing in one flat array, which can be stored as it stands."""

import numpy as np

from groundmt.runtime.kernels import Array, Record, helper, kernel

SLOT = np.dtype([("key", np.int64), ("value", np.float32), ("link", np.int32)])
"""Key 0 marks a free slot, whose value and link are 0 too."""

MIXER = 0x2545F4914F6CDD1D
# An unsigned index spares numba its test for a negative one.
_ZERO, _ONE, _HALF = np.array([0, 1, 32], np.uint64)


def empty_table(entries: int) -> Array:
    """A table for `entries` keys. It stays half empty, since most lookups are for absent keys."""
    return np.zeros(2 * entries + 1, SLOT)


@helper
def extend_key(key: int, word: int) -> int:
    """Extend the 64-bit hash of a word sequence by one word. The empty sequence's hash is 0."""
    return int((key ^ (key >> 29) ^ (word + 1)) * MIXER)


@helper
def slot_of(table: Array, key: int) -> Record:
    """The slot that holds the key, or else the free one in which it would go."""
    # A product carries bits only upwards, so the high ones are folded down first.
    share = np.uint64((key ^ (key >> 29)) * MIXER) >> _HALF
    index = (share * np.uint64(len(table))) >> _HALF
    while table[index].key != key and table[index].key != 0:
        index = index + _ONE if index + _ONE < np.uint64(len(table)) else _ZERO
    return table[index]


@kernel
def fill_values(table: Array, keys: Array, values: Array) -> None:
    """Put each key into the table, with its value."""
    for number in range(len(keys)):
        slot = slot_of(table, keys[number])
        slot.key, slot.value = keys[number], values[number]
