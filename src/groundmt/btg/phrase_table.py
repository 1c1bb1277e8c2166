"""The phrase table as the decoder reads it: a trie of source phrases with their options."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from groundmt.artifacts import PHRASES
from groundmt.btg.hashing import edge_key, empty_table, slot_of
from groundmt.corpus.encoding import Ragged, Vocabulary, offsets_of
from groundmt.kernels import Array, helper, kernel

ROOT = 0


class PhraseTable(NamedTuple):
    trie: Array
    options: Array
    """Node `n` has the options from `options[n]` up to `options[n + 1]`."""
    words: Array
    offsets: Array
    """Option `o` says `words[offsets[o]:offsets[o + 1]]`."""
    scores: Array
    """[options, 4]"""
    longest_source: int
    longest_target: int
    most_options: int

    @classmethod
    def read(cls, path: Path, source: Vocabulary, target: Vocabulary) -> Self:
        table = PHRASES.table(path)
        sources = source.encode_column(table["source"])
        # The first pass only counts the nodes, so that the stored table is no larger than needed.
        nodes = _insert(empty_table(len(sources.values)), sources)
        trie = empty_table(int(nodes.max()))
        _insert(trie, sources)
        order = np.argsort(nodes, kind="stable")
        targets = target.encode_column(table["target"]).take(order)
        scores = table["scores"].combine_chunks().flatten().to_numpy().reshape(-1, 4)[order]
        counts = np.bincount(nodes)
        maxima = (int(sizes.max()) for sizes in (sources.lengths(), targets.lengths(), counts))
        return cls(trie, offsets_of(counts), *targets, scores, *maxima)


@kernel
def _insert(trie: Array, phrases: Ragged) -> Array:
    """The node of each phrase. The newest node is always one at which a phrase ends."""
    nodes = np.empty(len(phrases.offsets) - 1, np.int64)
    newest = ROOT
    for row in range(len(nodes)):
        node = ROOT
        for word in phrases.values[phrases.offsets[row] : phrases.offsets[row + 1]]:
            edge = slot_of(trie, edge_key(node, word))
            if not edge.key:
                newest += 1
                edge.key, edge.link = edge_key(node, word), newest
            node = edge.link
        nodes[row] = node
    return nodes


@helper
def options_of(table: PhraseTable, phrase: Array) -> tuple[int, int]:
    """The range of the phrase's options; empty if it has none."""
    node = ROOT
    for word in phrase:
        node = slot_of(table.trie, edge_key(node, word)).link
        if node == ROOT:
            break
    return table.options[node], table.options[node + 1]
