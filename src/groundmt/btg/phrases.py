"""The phrase table: every block is a phrase pair, with four scores (Koehn et al. 2003)."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from groundmt.artifacts import PHRASES
from groundmt.btg.blocks import AlignedCorpus, Side, corpus_blocks
from groundmt.btg.counting import discounts, interpolate, number_ngrams
from groundmt.corpus.encoding import Ragged, offsets_of
from groundmt.errors import InputError
from groundmt.kernels import Array
from groundmt.progress import log
from groundmt.settings.stages import PhraseSettings


def build_phrase_table(
    pairs: Path, links: Path, phrases: Path, tagged: bool, settings: PhraseSettings
) -> None:
    columns = score_phrases(AlignedCorpus.read(pairs, links, tagged), settings)
    PHRASES.write_columns(phrases, columns, settings=settings, tagged=tagged)


def score_phrases(corpus: AlignedCorpus, settings: PhraseSettings) -> dict[str, Any]:
    """The columns of a `PHRASES` artifact. A source phrase's rows are together, the best first."""
    source, target = corpus.source, corpus.target
    blocks = corpus_blocks(source, target, settings.max_words)
    if not len(blocks):
        raise InputError("The links allow no phrase pair. Check that the two sides are parallel.")
    source_spans, target_spans = blocks[:, :2], blocks[:, 2:]
    sources = _number_phrases(source.text, source_spans)
    targets = _number_phrases(target.text, target_spans)
    _, first, pair_of_block, counts = np.unique_all(sources * (targets.max() + 1) + targets)
    sources, targets = sources[first], targets[first]

    smoothed = settings.smoothing == "kneser_ney"
    discount = discounts(counts, "phrase pairs") if smoothed else np.zeros(len(counts))
    scores = np.column_stack(
        [
            _log_probabilities(counts, discount, of=sources, given=targets),
            _log_probabilities(counts, discount, of=targets, given=sources),
            _best_of(_log_lexical_weights(source, target, source_spans), pair_of_block),
            _best_of(_log_lexical_weights(target, source, target_spans), pair_of_block),
        ]
    )
    kept = _best_in_each_group(sources, scores.sum(axis=1), settings.options)
    log.info("%d blocks, %d distinct phrase pairs, %d kept", len(blocks), len(counts), len(kept))
    return {
        "source": corpus.source_words.decode_column(
            source.text.slices(*source_spans[first[kept]].T)
        ),
        "target": corpus.target_words.decode_column(
            target.text.slices(*target_spans[first[kept]].T)
        ),
        "scores": pa.FixedSizeListArray.from_arrays(scores[kept].astype(np.float32).ravel(), 4),
    }


def _number_phrases(text: Ragged, spans: Array) -> Array:
    """A number for each span, which is equal where the words are."""
    starts, lengths = spans[:, 0], spans[:, 1] - spans[:, 0]
    levels = number_ngrams(text, int(lengths.max()))
    numbers = offsets_of([len(level.first) for level in levels])[lengths - 1]
    return np.asarray(numbers + np.stack([level.at for level in levels])[lengths - 1, starts])


def _log_probabilities(counts: Array, discount: Array, of: Array, given: Array) -> Array:
    """What is discounted goes to phrases by their number of partners (Foster et al. 2006)."""
    by_partners = np.bincount(of)[of] / len(of)
    return np.asarray(np.log(interpolate(counts, discount, given, by_partners)[0]))


def _log_lexical_weights(side: Side, other: Side, spans: Array) -> Array:
    """For each span, the product over its words of the mean p(word | a word it is linked to).

    A block holds all the links of its words, so a word's factor is the same in every block.
    """
    unlinked = np.flatnonzero(side.highest < 0)
    positions = np.concatenate([side.linked, unlinked])
    empty_word = int(other.text.values.max()) + 1
    given = np.concatenate([other.text.values[other.linked], np.full(len(unlinked), empty_word)])
    keys = side.text.values[positions].astype(np.int64) * (empty_word + 1) + given
    _, _, pair, pair_counts = np.unique_all(keys)
    given_counts = np.bincount(np.concatenate([given, other.text.values[other.highest < 0]]))
    probabilities = pair_counts[pair] / given_counts[given]
    factors = np.bincount(positions, probabilities) / np.bincount(positions)
    running = np.concatenate([[0.0], np.cumsum(np.log(factors))])
    return np.asarray(running[spans[:, 1]] - running[spans[:, 0]])


def _best_of(values: Array, groups: Array) -> Array:
    best = np.full(groups.max() + 1, -np.inf)
    np.maximum.at(best, groups, values)
    return best


def _best_in_each_group(groups: Array, merits: Array, limit: int) -> Array:
    order = np.lexsort((-merits, groups))
    ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return np.asarray(order[ranks < limit])
