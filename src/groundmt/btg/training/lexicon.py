"""Word translation probabilities from the links, and the lexical weights (Koehn et al. 2003)."""

from pathlib import Path

import numpy as np

from groundmt.btg.smoothing import exactly_summable
from groundmt.btg.training.blocks import AlignedCorpus, linked_pairs
from groundmt.corpus.encoding import UNKNOWN, Vocabulary
from groundmt.runtime.kernels import Array
from groundmt.storage.schemas.phrase_based import LEXICON

_NO_WORD = UNKNOWN
_RADIX = 2**31
_PAIRS_AT_ONCE = 20_000


def count_word_pairs(pairs: Path, links: Path, lexicon: Path) -> None:
    """Estimate each word's translation probabilities, in both directions, from the links.

    Boundaries are linked only to each other, so the same lexicon serves with and without them.
    """
    words, table = (Vocabulary(), Vocabulary()), linked_pairs(pairs, links)
    parts = []
    for start in range(0, len(table), _PAIRS_AT_ONCE):
        corpus = AlignedCorpus.of(table.slice(start, _PAIRS_AT_ONCE), words, boundaries=True)
        parts.append(np.stack(np.unique_counts(_word_pairs(corpus)[0])))
    found, times = np.concatenate(parts, axis=1)
    keys, which = np.unique_inverse(found)
    counts = np.bincount(which, times)
    sources, targets = np.divmod(keys, _RADIX)
    columns = {
        "source": words[0].spellings().take(sources),
        "target": words[1].spellings().take(targets),
        "source_given_target": np.float32(counts / np.bincount(targets, counts)[targets]),
        "target_given_source": np.float32(counts / np.bincount(sources, counts)[sources]),
    }
    LEXICON.write_columns(lexicon, columns)


def _word_pairs(corpus: AlignedCorpus) -> tuple[Array, Array]:
    """A key for every link and unlinked word, and its position on each side or -1."""
    source, target = corpus.source, corpus.target
    alone = [np.flatnonzero(side.highest < 0) for side in (source, target)]
    positions = np.block(
        [
            [source.linked, alone[0], np.full_like(alone[1], -1)],
            [target.linked, np.full_like(alone[0], -1), alone[1]],
        ]
    )
    sources = np.append(source.text.values, _NO_WORD)[positions[0]]
    targets = np.append(target.text.values, _NO_WORD)[positions[1]]
    return _keys(sources, targets), positions


def _keys(sources: Array, targets: Array) -> Array:
    return np.asarray(sources.astype(np.int64) * _RADIX + targets)


class Lexicon:
    """The word translation probabilities, from which phrase pairs get their lexical weights."""

    def __init__(self, path: Path) -> None:
        sources, targets, *probabilities = LEXICON.table(path).columns
        self.words = Vocabulary(), Vocabulary()
        keys = _keys(self.words[0].encode_words(sources), self.words[1].encode_words(targets))
        order = np.argsort(keys)
        self._keys, self._probabilities = keys[order], np.array(probabilities)[:, order]

    def log_weights(self, corpus: AlignedCorpus, blocks: Array) -> list[Array]:
        """The lexical weight of each block's source given its target, and the reverse.

        `corpus` must use the ids of `self.words`. A word's factor is its mean probability given the
        words that it is linked to. A block holds all the links of its words, so that factor is the
        same in every block.
        """
        keys, positions = _word_pairs(corpus)
        probabilities = self._probabilities[:, np.searchsorted(self._keys, keys)]
        weights = []
        for side, (starts, ends) in enumerate(np.split(blocks.T, 2)):
            present = positions[side] >= 0
            places = positions[side, present]
            factors = np.bincount(places, probabilities[side, present]) / np.bincount(places)
            running = np.append(0.0, np.cumsum(exactly_summable(np.log(factors))))
            weights.append((running[ends] - running[starts]).astype(np.float32))
        return weights
