"""Artifacts of a corpus's text: its sentences, their pairs, and their degradation."""

from typing import NamedTuple

from groundmt.storage.artifact import Artifact, Box


class Sentence(NamedTuple):
    id: str
    split: str
    line: int
    image: str | None
    tokens: list[str]
    alternatives: list[list[str]]
    """Further references."""


SENTENCES = Artifact("sentences", Sentence)


class Pair(NamedTuple):
    id: str
    split: str
    image: str | None
    source: list[str]
    target: list[str]
    alternatives: list[list[str]]


PAIRS = Artifact("pairs", Pair)


class Mentions(NamedTuple):
    """The Entities phrases of one sentence, as spans of its own tokens."""

    id: str
    starts: list[int]
    ends: list[int]
    categories: list[str]
    boxes: list[Box]
    """The boxes of all its phrases together."""


MENTIONS = Artifact("mentions", Mentions)


class Degraded(NamedTuple):
    id: str
    tokens: list[str]
    masked: list[bool]
    annotated: bool


DEGRADED = Artifact("degraded", Degraded)


class MaskEntry(NamedTuple):
    word: str
    context: str
    """Empty for any."""
    category: str | None


MASK_LEXICON = Artifact("tag_lexicon", MaskEntry)


class MaskedWords(NamedTuple):
    id: str
    words: list[str]
    """The reference's words that are aligned to masked source words."""


MASKED_WORDS = Artifact("masked_words", MaskedWords)
