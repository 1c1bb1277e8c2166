"""Artifacts of word similarity: word vectors, OSS, d, TVS and q."""

from typing import Annotated, Any, NamedTuple

import pyarrow as pa

from groundmt.storage.artifact import Artifact


class WordVector(NamedTuple):
    word: str
    vector: Annotated[Any, pa.list_(pa.float32())]


WORD_VECTORS = Artifact("word_vectors", WordVector)


class Similarity(NamedTuple):
    id: str
    split: str
    image: str
    oss: list[float]


SIMILARITY = Artifact("similarity", Similarity)


class Relevance(NamedTuple):
    id: str
    d: list[bool]


RELEVANCE = Artifact("relevance", Relevance)


class Frequency(NamedTuple):
    word: str
    frequency: int


FREQUENCIES = Artifact("frequencies", Frequency)


class WordWeights(NamedTuple):
    id: str
    tvs: list[float]
    q: list[float]


WORD_WEIGHTS = Artifact("word_weights", WordWeights)
