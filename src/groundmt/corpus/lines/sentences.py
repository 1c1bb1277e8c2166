"""Cuts a tokenised line of raw text into the sentences that a model translates one by one."""

from collections.abc import Iterator, Sequence, Set
from itertools import pairwise

import regex

from groundmt.corpus.text.processor import TextProcessor
from groundmt.corpus.text.raw import JOINER
from groundmt.corpus.text.tokens import is_word, kind_of
from groundmt.corpus.text.verbatim import Verbatim
from groundmt.storage.model_folder import Languages

SENTENCE_END = regex.compile(rf"{JOINER}?\p{{Sentence_Terminal}}{JOINER}?")
# French sets its closing quotation mark off by a space, and Chinese has no joiners to go by.
_CLOSING = regex.compile(r"[»”’\p{Close_Punctuation}]")
_WIDE_ENDS = "。！？"
_SHORT_WORD = 3


class SourceSentences:
    """Splits and recases source lines, so that they look like a model's training lines."""

    def __init__(self, languages: Languages) -> None:
        self._habits = habits = languages.habits
        self._truecaser = TextProcessor.of(languages, "source").truecaser
        self.abbreviations = set(habits.abbreviations.split() if habits else ())

    def of(self, tokens: list[str]) -> list[list[str]]:
        """A line's sentences, each in ordinary case. A model with no habits gets the line as is."""
        if not self._habits:
            return [tokens]
        sentences = [tokens]
        if self._habits.one_sentence_a_line:
            capitalized = self._truecaser.casing.capitalized
            sentences = split_sentences(tokens, self.abbreviations, capitalized)
        return list(map(self._truecaser.in_ordinary_case, sentences))


def split_sentences(
    tokens: list[str], abbreviations: Set[str], capitalized: bool
) -> list[list[str]]:
    """The sentences of a line. If they are `capitalized`, none starts with a small letter."""
    starts = [0, *_starts(tokens, abbreviations, capitalized), len(tokens)]
    return [tokens[start:end] for start, end in pairwise(starts)]


def _starts(tokens: list[str], abbreviations: Set[str], capitalized: bool) -> Iterator[int]:
    """Where each sentence after the first starts: between two words, after an end mark."""
    words = [place for place, token in enumerate(tokens) if is_word(token)]
    for last, first in pairwise(words):
        ends = [place for place in range(last + 1, first) if SENTENCE_END.fullmatch(tokens[place])]
        if not ends:
            continue
        start = ends[-1] + 1
        while start < first and _belongs_to_the_one_before(tokens[start - 1], tokens[start]):
            start += 1
        following = tokens[first]
        is_wide = tokens[ends[-1]].strip(JOINER) in _WIDE_ENDS
        if not is_wide and (tokens[start - 1].endswith(JOINER) or tokens[start][0] == JOINER):
            continue
        if any(token.strip(JOINER) in ",;:" for token in tokens[ends[-1] : first]):
            continue
        if capitalized and following.islower() and not kind_of(following):
            continue
        if ends != [last + 1] or not _is_abbreviated(
            tokens[last : last + 2], following, abbreviations
        ):
            yield start


def _belongs_to_the_one_before(before: str, token: str) -> bool:
    is_closing = _CLOSING.fullmatch(token.strip(JOINER)) and not token.endswith(JOINER)
    is_end_tag = token.startswith("␛l/") and before.endswith(JOINER)
    return bool(token[0] == JOINER or is_closing or is_end_tag or kind_of(token) == Verbatim.SYMBOL)


def _is_abbreviated(ending: Sequence[str], following: str, abbreviations: Set[str]) -> bool:
    """Whether a word and its mark are like "Dr.", an initial, or the "No." before a number."""
    word, mark = ending
    if mark.strip(JOINER) != ".":
        return False
    is_initial = len(word) == 1 and word.lower() != word.upper()
    is_before_number = following[0].isdigit() and len(word) <= _SHORT_WORD
    usual = word.title() if word.isupper() or following.islower() else word
    return is_initial or is_before_number or not abbreviations.isdisjoint([word, usual])
