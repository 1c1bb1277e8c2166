"""Which objects a sentence speaks of: OSS (Eq. 7) and d (Eq. 8)."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from groundmt.grounding.vectors import WordVectors
from groundmt.storage.schemas.grounding import SIMILARITY, Similarity
from groundmt.storage.schemas.text import DEGRADED, SENTENCES
from groundmt.vision.store import read_column


def best_similarity(rows: NDArray[np.float32], words: NDArray[np.float32]) -> NDArray[np.float32]:
    """Eq. 7: for each of [m, width] unit vectors, its highest cosine with any of [n, width]."""
    return np.asarray((rows @ words.T).max(axis=1, initial=-1.0))


def is_relevant(oss: NDArray[np.float32], gamma: float) -> NDArray[np.bool_]:
    """Eq. 8: d, whether each object's OSS is above γ."""
    return oss > gamma


def measure_similarity(
    sentences: Path,
    objects: list[Path],
    word_vectors: Path,
    label_vectors: Path,
    similarity: Path,
    degraded: Path | None = None,
) -> None:
    """Write one set's OSS, against its original words or, if given, its degraded ones."""
    words, label_words = WordVectors.read(word_vectors), WordVectors.read(label_vectors)
    labels = read_column(objects, "labels")
    replaced = {row.id: row.tokens for row in DEGRADED.read(degraded)} if degraded else {}
    rows = []
    for sentence in SENTENCES.read(sentences):
        image, tokens = sentence.image or "", replaced.get(sentence.id, sentence.tokens)
        oss = best_similarity(label_words[labels.get(image, [])], words[tokens])
        rows.append(Similarity(sentence.id, sentence.split, image, oss.tolist()))
    train = SENTENCES.about(sentences)["train"]
    SIMILARITY.write(similarity, rows, **words.origin, train=train)
