"""How much each target word has to do with the picture: TVS (Eq. 12) and q (Eq. 13)."""

from collections import Counter
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from groundmt.grounding.relevance import best_similarity
from groundmt.grounding.vectors import WordVectors
from groundmt.runtime import log
from groundmt.storage.schemas.grounding import FREQUENCIES, WORD_WEIGHTS, Frequency, WordWeights
from groundmt.storage.schemas.text import DEGRADED, PAIRS


def target_vision_similarity(
    target: NDArray[np.float32], vision_words: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Eq. 12, clamped at 0: [r, width] target words against the vision-related source words."""
    return best_similarity(target, vision_words).clip(min=0)


def word_weights(tvs: NDArray[np.float32], frequencies: list[int]) -> NDArray[np.float64]:
    """Eq. 13: q. The weights sum to 1, or are all 0 when no word is related to the picture."""
    debiased = tvs / np.array(frequencies, np.float64)
    return debiased / debiased.sum() if debiased.any() else debiased


def count_target_words(pairs: Path, frequencies: Path) -> None:
    """Write how often each target word occurs in training: the f of Eq. 13."""
    counts = Counter(word for pair in PAIRS.read(pairs) for word in pair.target)
    FREQUENCIES.write(frequencies, (Frequency(*entry) for entry in counts.most_common()))


def weigh_target_words(
    pairs: Path,
    degraded: Path,
    frequencies: Path,
    source_vectors: Path,
    target_vectors: Path,
    weights: Path,
) -> None:
    """Write TVS and q of the training pairs. Masked source words count as vision-related."""
    source_words, target_words = WordVectors.read(source_vectors), WordVectors.read(target_vectors)
    masked = {row.id: row.masked for row in DEGRADED.read(degraded)}
    frequency = dict(FREQUENCIES.read(frequencies))
    rows = []
    for pair in PAIRS.read(pairs):
        vision_words = list(compress(pair.source, masked[pair.id]))
        tvs = target_vision_similarity(target_words[pair.target], source_words[vision_words])
        q = word_weights(tvs, [frequency[word] for word in pair.target])
        rows.append(WordWeights(pair.id, tvs.tolist(), q.tolist()))
    weighted = sum(any(row.q) for row in rows)
    log.info("%d of %d sentences have a vision-related word", weighted, len(rows))
    WORD_WEIGHTS.write(weights, rows, **source_words.origin)
