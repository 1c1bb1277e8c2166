"""A hash table with linear probing in one flat array, which can be stored as it stands."""

import numpy as np

from groundmt.kernels import Array, Record, helper, kernel

SLOT = np.dtype([("key", np.int64), ("value", np.float32), ("link", np.int32)])
"""Key 0 marks a free slot, whose value and link are 0 too."""

MIXER = 0x2545F4914F6CDD1D


def empty_table(entries: int) -> Array:
    """At most two thirds full, and a power of two long."""
    return np.zeros(1 << (entries * 3 // 2).bit_length(), SLOT)


@helper
def edge_key(node: int, word: int) -> int:
    """The key of a trie's edge."""
    return ((node + 1) << 32) | word


@helper
def slot_of(table: Array, key: int) -> Record:
    """The slot that holds the key, or else the free one in which it would go."""
    mask = len(table) - 1
    # A product carries bits only upwards, so the high ones are folded down first.
    index = (((key ^ (key >> 29)) * MIXER) >> 32) & mask
    while table[index].key != key and table[index].key != 0:
        index = (index + 1) & mask
    return table[index]


@kernel
def fill_values(table: Array, keys: Array, values: Array) -> None:
    for number in range(len(keys)):
        slot = slot_of(table, keys[number])
        slot.key, slot.value = keys[number], values[number]
