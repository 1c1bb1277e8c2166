"""The table in which the decoder looks up a word's class, for the class-based language model."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from groundmt.corpus.encoding import RESERVED, UNKNOWN, Vocabulary
from groundmt.runtime.kernels import Array, helper
from groundmt.storage.schemas.phrase_based import WORD_CLASSES


class WordClasses(NamedTuple):
    """Each target word's class, and its log probability in that class."""

    classes: Array
    log_probabilities: Array

    @classmethod
    def read(cls, path: Path, words: Vocabulary, names: Vocabulary) -> Self:
        """Build the table from a `WORD_CLASSES` artifact. An unlisted word counts as <unk>."""
        listed, classes, logs = WORD_CLASSES.table(path).columns
        ids = words.encode_words(listed)
        rows = np.full(len(words), UNKNOWN)
        rows[ids] = np.arange(len(ids))
        return cls(names.encode_words(classes)[rows], logs.to_numpy()[rows])

    @classmethod
    def none(cls) -> Self:
        """The table of a system that has no class model: all words are alike."""
        return cls(np.arange(len(RESERVED), dtype=np.int32), np.zeros(len(RESERVED), np.float32))


@helper
def class_of(table: WordClasses, word: int) -> tuple[int, float]:
    """A word's class, and its log probability in that class."""
    word = word if word < len(table.classes) else UNKNOWN
    return table.classes[word], table.log_probabilities[word]
