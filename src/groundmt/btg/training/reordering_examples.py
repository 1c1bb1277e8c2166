"""Reordering examples: pairs of blocks that touch at a corner of the link grid."""

from collections.abc import Sequence

import numpy as np

from groundmt.btg.training.blocks import AlignedCorpus, LinkedSide, sentence_blocks
from groundmt.corpus.encoding import offsets_of
from groundmt.corpus.text.tokens import is_punctuation
from groundmt.runtime.kernels import Array, helper, kernel
from groundmt.storage.artifact import ColumnData
from groundmt.storage.schemas.phrase_based import ReorderingExample

EDGE_WORDS = ReorderingExample._fields[-8:]
_ANY_LENGTH = 2**30
# How a block lies against a corner of the link grid: on the source side, then on the target side.
_BEFORE_BEFORE, _AFTER_AFTER, _BEFORE_AFTER, _AFTER_BEFORE = range(4)


def find_reordering_examples(corpus: AlignedCorpus, lines: Sequence[int]) -> ColumnData:
    """The reordering examples of all pairs, as artifact columns. `lines` are their line numbers."""
    found = [sentence_examples(corpus.source, corpus.target, n) for n in range(len(lines))]
    inverted, *edges = np.concatenate(found).T
    start, end = edges[0], edges[5]
    marks_before = offsets_of(_punctuation(corpus))
    columns = {
        "line": np.repeat(lines, list(map(len, found))),
        "inverted": inverted == 1,
        "width": end - start,
        "punctuated": marks_before[start] < marks_before[end],
    }
    source = corpus.source.text.values, corpus.source_words.spellings()
    target = corpus.target.text.values, corpus.target_words.spellings()
    for name, edge in zip(EDGE_WORDS, edges, strict=True):
        ids, spellings = source if "source" in name else target
        columns[name] = spellings.take(ids[edge - 1 if name.endswith("last") else edge])
    return columns


def _punctuation(corpus: AlignedCorpus) -> Array:
    """Whether each source word is punctuation. The vocabulary may be far larger than this text."""
    present, which = np.unique_inverse(corpus.source.text.values)
    words = corpus.source_words.spellings().take(present).to_pylist()
    return np.asarray(np.array(list(map(is_punctuation, words)))[which])


@kernel
def sentence_examples(source: LinkedSide, target: LinkedSide, sentence: int) -> Array:
    """One pair's examples, as rows of [inverted, the left block, the right block].

    The left block is the first in the source. At each corner, the smallest blocks make the straight
    example, and the largest the inverted.
    """
    blocks = sentence_blocks(source, target, sentence, _ANY_LENGTH)
    i, j = source.text.offsets[sentence], target.text.offsets[sentence]
    rows, columns = source.text.offsets[sentence + 1] - i, target.text.offsets[sentence + 1] - j
    chosen = np.full((rows + 1, columns + 1, 4), -1)
    merits = np.full(chosen.shape, -_ANY_LENGTH)
    for number, (start, end, first, last) in enumerate(blocks):
        size = end - start + last - first
        _offer(chosen, merits, (end - i, last - j, _BEFORE_BEFORE), number, -size)
        _offer(chosen, merits, (start - i, first - j, _AFTER_AFTER), number, -size)
        _offer(chosen, merits, (end - i, first - j, _BEFORE_AFTER), number, size)
        _offer(chosen, merits, (start - i, last - j, _AFTER_BEFORE), number, size)

    corners = chosen.reshape(-1, 2)
    examples = np.empty((len(corners), 9), np.int32)
    count = 0
    for place in range(len(corners)):
        left, right = corners[place, 0], corners[place, 1]
        if left >= 0 and right >= 0:
            examples[count, 0] = place % 2
            for edge in range(4):
                examples[count, 1 + edge] = blocks[left][edge]
                examples[count, 5 + edge] = blocks[right][edge]
            count += 1
    return examples[:count].copy()


@helper
def _offer(
    chosen: Array, merits: Array, place: tuple[int, int, int], block: int, merit: int
) -> None:
    if merit > merits[place]:
        chosen[place], merits[place] = block, merit
