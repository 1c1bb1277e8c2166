"""Blocks: the pairs of spans that are consistent with the links.

Positions count through the whole corpus, and a block is (source start, source end, target start,
target end), with the ends excluded.
"""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groundmt.corpus.encoding import Ragged, Vocabulary
from groundmt.corpus.mixtures.weights import repeated, weights_of_sets
from groundmt.runtime.kernels import Array, helper, kernel
from groundmt.storage.schemas.phrase_based import LINKS
from groundmt.storage.schemas.text import PAIRS

Block = tuple[int, int, int, int]


class LinkedSide(NamedTuple):
    """One side's text, with the positions that its words are linked to on the other side."""

    text: Ragged
    linked: Array
    """For each link, its position on this side."""
    lowest: Array
    highest: Array
    """For each word, its lowest and highest linked position; `highest` is -1 if it has no link."""

    @classmethod
    def of(cls, text: Ragged, linked: Array, other: Array) -> Self:
        """Build one side from each link's position on this side and on the `other`."""
        lowest = np.full(len(text.values), np.iinfo(np.int64).max)
        highest = np.full(len(text.values), -1)
        np.minimum.at(lowest, linked, other)
        np.maximum.at(highest, linked, other)
        return cls(text, linked, lowest, highest)


class AlignedCorpus(NamedTuple):
    """Both sides of some training pairs, as word ids with their links."""

    source: LinkedSide
    target: LinkedSide
    source_words: Vocabulary
    target_words: Vocabulary

    @classmethod
    def of(cls, table: pa.Table, words: tuple[Vocabulary, Vocabulary], boundaries: bool) -> Self:
        """Build the corpus from `linked_pairs`. `boundaries` adds linked <s> and </s>."""
        texts, positions = [], []
        for side, vocabulary in zip(("source", "target"), words, strict=True):
            text = vocabulary.encode_column(table[side])
            texts.append(text.with_boundaries() if boundaries else text)
            links = Ragged.of_column(table[f"{side}_links"])
            positions.append(_positions(texts[-1], links, boundaries))
        source = LinkedSide.of(texts[0], positions[0], positions[1])
        return cls(source, LinkedSide.of(texts[1], positions[1], positions[0]), *words)


def linked_pairs(pairs: Path, links: Path) -> pa.Table:
    """The training pairs, repeated by set weight, with `source_links` and `target_links`."""
    table, found = PAIRS.table(pairs), LINKS.table(links)
    if by_set := weights_of_sets(pairs):
        weights = np.array([by_set[split] for split in table["split"].to_pylist()], float)
        table = table.take(repeated(weights, np.random.default_rng(0)))
    found = found.take(pc.index_in(table["id"], found["id"]))
    for side in ("source", "target"):
        table = table.append_column(f"{side}_links", found[side])
    return table


def _positions(text: Ragged, links: Ragged, boundaries: bool) -> Array:
    positions = text.offsets[links.row_of_each_value()] + links.values
    if boundaries:
        return np.concatenate([positions + 1, text.offsets[:-1], text.offsets[1:] - 1])
    return np.asarray(positions)


@kernel
def sentence_blocks(
    source: LinkedSide, target: LinkedSide, sentence: int, longest: int
) -> list[Block]:
    """Every block of one sentence pair that holds a link and has no side above `longest`."""
    source_end = source.text.offsets[sentence + 1]
    target_start, target_end = target.text.offsets[sentence], target.text.offsets[sentence + 1]
    blocks = []
    for start in range(source.text.offsets[sentence], source_end):
        low, high = target_end, -1
        for end in range(start + 1, min(start + longest, source_end) + 1):
            low, high = min(low, source.lowest[end - 1]), max(high, source.highest[end - 1])
            if high - low >= longest:
                break
            if high < 0 or not _links_stay_inside(target, low, high + 1, start, end):
                continue
            widest_start = _past_unlinked(target, low - 1, target_start - 1, -1) + 1
            widest_end = _past_unlinked(target, high + 1, target_end, 1)
            for first in range(widest_start, low + 1):
                for last in range(high + 1, min(widest_end, first + longest) + 1):
                    blocks.append((start, end, first, last))
    return blocks


@helper
def _links_stay_inside(
    side: LinkedSide, start: int, end: int, other_start: int, other_end: int
) -> bool:
    for position in range(start, end):
        if side.lowest[position] < other_start or side.highest[position] >= other_end:
            return False
    return True


@helper
def _past_unlinked(side: LinkedSide, position: int, stop: int, step: int) -> int:
    while position != stop and side.highest[position] < 0:
        position += step
    return position


@kernel
def corpus_blocks(source: LinkedSide, target: LinkedSide, longest: int) -> Array:
    """The blocks of every sentence pair, as [blocks, 4]."""
    sentences = len(source.text.offsets) - 1
    total = 0
    for sentence in range(sentences):
        total += len(sentence_blocks(source, target, sentence, longest))
    blocks = np.empty((total, 4), np.int32)
    row = 0
    for sentence in range(sentences):
        for block in sentence_blocks(source, target, sentence, longest):
            for column in range(4):
                blocks[row, column] = block[column]
            row += 1
    return blocks
