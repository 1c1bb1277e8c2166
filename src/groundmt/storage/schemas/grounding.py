"""Artifacts of word similarity: word vectors, OSS, d, TVS and q."""

from typing import Annotated, Any, NamedTuple

import pyarrow as pa

from groundmt.storage.artifact import Artifact


class WordVector(NamedTuple):
    """A word's unit vector."""

    word: str
    vector: Annotated[Any, pa.list_(pa.float32())]


WORD_VECTORS = Artifact("word_vectors", WordVector)


class Similarity(NamedTuple):
    """A sentence's OSS (Eq. 7) with each object of its picture."""

    id: str
    split: str
    image: str
    oss: list[float]


SIMILARITY = Artifact("similarity", Similarity)


class Relevance(NamedTuple):
    """Whether each object of a sentence's picture is relevant to it: d (Eq. 8)."""

    id: str
    d: list[bool]


RELEVANCE = Artifact("relevance", Relevance)


class Frequency(NamedTuple):
    """How often a target word occurs in training."""

    word: str
    frequency: int


FREQUENCIES = Artifact("frequencies", Frequency)


class WordWeights(NamedTuple):
    """TVS (Eq. 12) and q (Eq. 13) of each target word of a pair."""

    id: str
    tvs: list[float]
    q: list[float]


WORD_WEIGHTS = Artifact("word_weights", WordWeights)


class PromptedWord(NamedTuple):
    """A word that a filler can choose, in SigLIP's joint space of pictures and text."""

    word: str
    vectors: list[list[float]]
    """The word's vector in each prompt."""


PROMPTED_WORDS = Artifact("prompted_words", PromptedWord)
