"""The E step, in shards of the corpus.

Threads find the shards' posteriors, which is nearly all the work. One thread adds them to the
counts, in the order of the text, so the result is the same for any number of threads.
"""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from groundmt.alignment.hmm import hmm_posteriors, ibm1_posteriors
from groundmt.alignment.side_model import FLOOR, SideModel
from groundmt.alignment.word_pairs import WordPairs, place_of
from groundmt.corpus.encoding import offsets_of
from groundmt.runtime.kernels import Array, helper, kernel
from groundmt.runtime.threads import in_order

_CELLS_PER_SHARD = 100_000
"""Small, so that a shard's counts are still in the processor's cache when they are updated."""


class Shard(NamedTuple):
    """A range of sentence pairs. A cell is a source word and a target word of one pair."""

    first: int
    end: int
    cells: int


class SidePosteriors(NamedTuple):
    """What a shard adds to one side's counts, apart from its links."""

    unlinked: Array
    """The posterior of the empty word, for each position in the shard."""
    jumps: Array


class Posteriors(NamedTuple):
    """All that a shard adds to the counts."""

    shard: Shard
    places: Array
    agreed: Array
    """For each cell: its word pair's slot (`places`), and the product of its two posteriors."""
    source: SidePosteriors
    target: SidePosteriors


def expect(pairs: WordPairs, source: SideModel, target: SideModel, hmm: bool, threads: int) -> None:
    """Add the whole text to the counts, and note each word's likeliest partner."""
    shards = _shards(source.text.lengths() * target.text.lengths())
    for found in in_order(partial(_posteriors, pairs, source, target, hmm), shards, threads):
        _add_links(pairs, source, target, found)
        _add_side(source, found.shard, found.source)
        _add_side(target, found.shard, found.target)


def _shards(cells: Array) -> list[Shard]:
    """Divide the sentence pairs into shards of about equal work, given each pair's cell count."""
    before = offsets_of(cells)
    firsts = np.unique_all(before[:-1] // _CELLS_PER_SHARD).indices.tolist()
    ranges = pairwise([*firsts, len(cells)])
    return [Shard(first, end, int(before[end] - before[first])) for first, end in ranges]


@kernel
def _posteriors(
    pairs: WordPairs, source: SideModel, target: SideModel, hmm: bool, shard: Shard
) -> Posteriors:
    places, agreed = np.empty(shard.cells, np.int64), np.empty(shard.cells)
    of_source, of_target = _nothing_found(source, shard), _nothing_found(target, shard)
    start = 0
    for n in range(shard.first, shard.end):
        rows, columns = _words(source, n), _words(target, n)
        if len(rows) and len(columns):
            shape = len(rows), len(columns)
            backward, forward = np.empty(shape), np.empty(shape[::-1])
            for i, source_word in enumerate(rows):
                for j, target_word in enumerate(columns):
                    place = place_of(pairs, source_word, target_word)
                    places[start + i * len(columns) + j] = place
                    backward[i, j] = pairs.slots[place].count * target.scales[target_word] + FLOOR
                    forward[j, i] = pairs.slots[place].count * source.scales[source_word] + FLOOR
            _to_posteriors(backward, source, of_source, shard, n, hmm)
            _to_posteriors(forward, target, of_target, shard, n, hmm)
            for i in range(len(rows)):
                for j in range(len(columns)):
                    agreed[start + i * len(columns) + j] = forward[j, i] * backward[i, j]
            start += backward.size
    return Posteriors(shard, places, agreed, of_source, of_target)


@kernel
def _nothing_found(side: SideModel, shard: Shard) -> SidePosteriors:
    positions = side.text.offsets[shard.end] - side.text.offsets[shard.first]
    return SidePosteriors(np.zeros(positions), np.zeros(len(side.jumps)))


@kernel
def _words(side: SideModel, n: int) -> Array:
    return side.text.values[side.text.offsets[n] : side.text.offsets[n + 1]]


@kernel
def _to_posteriors(
    links: Array, emitted: SideModel, found: SidePosteriors, shard: Shard, n: int, hmm: bool
) -> None:
    """Turn `links` from emission probabilities into posteriors, and note each word's partner."""
    words, offsets = _words(emitted, n), emitted.text.offsets
    unlinked = found.unlinked[offsets[n] - offsets[shard.first] :][: len(words)]
    for j, word in enumerate(words):
        unlinked[j] = emitted.empty[word]
    if hmm:
        hmm_posteriors(links, unlinked, emitted.jumps, found.jumps)
    else:
        ibm1_posteriors(links, unlinked)
    for j in range(len(words)):
        emitted.partners[offsets[n] + j] = _likeliest(links[j], unlinked[j])


@helper
def _likeliest(links: Array, unlinked: float) -> int:
    best, chosen = unlinked, -1
    for i, probability in enumerate(links):
        if probability > best:
            best, chosen = probability, i
    return chosen


@kernel
def _add_links(pairs: WordPairs, source: SideModel, target: SideModel, found: Posteriors) -> None:
    cell = 0
    for n in range(found.shard.first, found.shard.end):
        columns = _words(target, n)
        for source_word in _words(source, n):
            for target_word in columns:
                agreed = found.agreed[cell]
                if agreed > FLOOR:  # Far smaller values would be denormal, and slow.
                    pairs.slots[found.places[cell]].next_count += agreed
                    source.counts.linked[source_word] += agreed
                    target.counts.linked[target_word] += agreed
                cell += 1


def _add_side(side: SideModel, shard: Shard, found: SidePosteriors) -> None:
    np.add.at(side.counts.unlinked, side.text.rows(shard.first, shard.end).values, found.unlinked)
    side.counts.jumps[:] += found.jumps
