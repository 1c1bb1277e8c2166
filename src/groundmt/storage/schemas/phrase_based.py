"""Artifacts of the phrase-based system's training, from word links to finished models."""

from typing import NamedTuple

from groundmt.storage.artifact import Artifact


class Links(NamedTuple):
    """A pair's word links: source word `source[k]` is linked to target word `target[k]`."""

    id: str
    source: list[int]
    target: list[int]


LINKS = Artifact("links", Links)


class WordPair(NamedTuple):
    """Two words' translation probabilities. A word with no link is paired with <unk>."""

    source: str
    target: str
    source_given_target: float
    target_given_source: float


LEXICON = Artifact("lexicon", WordPair)


class PhraseOccurrence(NamedTuple):
    """One occurrence of a phrase pair. Spaces join its words, and its lexical weights are logs."""

    source: str
    target: str
    source_given_target: float
    target_given_source: float


OCCURRENCES = Artifact("occurrences", PhraseOccurrence)


class ReorderingExample(NamedTuple):
    """Two neighbouring blocks, by their edge words. The left one is first in the source."""

    line: int
    inverted: bool
    width: int
    """The number of source words in the two blocks together."""
    punctuated: bool
    left_source_first: str
    left_source_last: str
    left_target_first: str
    left_target_last: str
    right_source_first: str
    right_source_last: str
    right_target_first: str
    right_target_last: str


REORDERING_EXAMPLES = Artifact("meetings", ReorderingExample)


class PhrasePair(NamedTuple):
    """An entry of the phrase table. The pairs of one source phrase stand together."""

    source: list[str]
    target: list[str]
    scores: list[float]
    """Logs of p(source|target), p(target|source), and the lexical weights in the same order."""


PHRASES = Artifact("phrases", PhrasePair)


class ReorderingWeight(NamedTuple):
    """The weight of one MaxEnt feature, which is a template with one or two words."""

    template: int
    first: str | None
    second: str | None
    weight: float


REORDERING = Artifact("reordering", ReorderingWeight)


class Ngram(NamedTuple):
    """An entry of the language model, as in an ARPA file."""

    words: list[str]
    log10_probability: float
    log10_backoff: float


NGRAMS = Artifact("ngrams", Ngram)


class ClassedWord(NamedTuple):
    """A target word, its class, and its natural log probability in that class."""

    word: str
    word_class: str
    log_probability: float


WORD_CLASSES = Artifact("word_classes", ClassedWord)
