"""Artifacts of a corpus's text: its sentences, their pairs, and their degradation."""

from typing import NamedTuple

from groundmt.storage.artifact import Artifact, Box


class DrawnPair(NamedTuple):
    """A pair that was split off, by digests that find it again in an edited corpus."""

    split: str
    source: str
    """A digest of its source and its picture's name."""
    target: str


DRAWN_SPLIT = Artifact("drawn_split", DrawnPair)


class Sentence(NamedTuple):
    """A tokenised line of one language."""

    id: str
    split: str
    line: int
    image: str | None
    tokens: list[str]
    alternatives: list[list[str]]
    """Further references."""


SENTENCES = Artifact("sentences", Sentence)


class Pair(NamedTuple):
    """A source sentence with its translation and any further references."""

    id: str
    split: str
    image: str | None
    source: list[str]
    target: list[str]
    alternatives: list[list[str]]

    @property
    def references(self) -> list[list[str]]:
        """All its translations. An empty one is absent, unless there is no other."""
        return [tokens for tokens in (self.target, *self.alternatives) if tokens] or [[]]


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
    """A source sentence with its masks, and whether Entities or the masker chose them."""

    id: str
    tokens: list[str]
    masked: list[bool]
    annotated: bool


DEGRADED = Artifact("degraded", Degraded)


class MaskedCaption(NamedTuple):
    """A source sentence that a filler learns from, with and without its masks."""

    image: str | None
    tokens: list[str]
    degraded: list[str]

    @property
    def hidden(self) -> list[str]:
        """The words behind its masks."""
        return [old for old, new in zip(self.tokens, self.degraded, strict=True) if old != new]


CAPTIONS = Artifact("captions", MaskedCaption)


class MaskEntry(NamedTuple):
    """An entry of the masker's lexicon: the category that masks a word in a context, if any."""

    word: str
    context: str
    """Empty for any."""
    category: str | None


MASK_LEXICON = Artifact("tag_lexicon", MaskEntry)


class MaskedWords(NamedTuple):
    """What a translation of a degraded sentence should find again."""

    id: str
    words: list[str]
    """The reference's words that are aligned to masked source words."""


MASKED_WORDS = Artifact("masked_words", MaskedWords)
