"""Learns from raw training pairs what their source lines are like, and what translators copied."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from groundmt.corpus.lines.sentences import split_sentences
from groundmt.corpus.lines.stand_ins import OFTEN, find_stand_ins
from groundmt.corpus.text.languages import Language
from groundmt.corpus.text.raw import JOINER
from groundmt.corpus.text.tokens import kind_of
from groundmt.corpus.text.verbatim import Verbatim
from groundmt.storage.model_folder import SourceHabits
from groundmt.storage.schemas.text import Pair

_NEARLY_ALWAYS = 0.9
_SHARE_OF_A_SCRIPT = 0.01
_SHARE_OF_LONGER_LINES = 0.1
_LINES_SAMPLED = 30_000


def learn_habits(
    pairs: Iterable[Pair], size: int, language: Language, capitalized: bool
) -> SourceHabits:
    """Learn the source's habits from `size` pairs. `capitalized` says how its sentences start."""
    characters, in_source, in_both = Counter[str](), Counter[str](), Counter[str]()
    sample = []
    for number, pair in enumerate(pairs):
        characters.update("".join(pair.source))
        if spans := {token.strip(JOINER) for token in pair.source if kind_of(token)}:
            in_source.update(spans)
            in_both.update(spans.intersection(token.strip(JOINER) for token in pair.target))
        if number % (1 + size // _LINES_SAMPLED) == 0:
            sample.append(pair)
    abbreviations = _abbreviations(language)
    longer = sum(len(split_sentences(p.source, abbreviations, capitalized)) > 1 for p in sample)
    copied, localized = _copied_and_localized(in_source, in_both)
    return SourceHabits(
        characters="".join(sorted(characters)),
        scripts=_scripts(characters),
        abbreviations=" ".join(sorted(abbreviations)),
        one_sentence_a_line=longer < _SHARE_OF_LONGER_LINES * len(sample),
        copied=" ".join(copied),
        localized=" ".join(localized),
        stand_ins=find_stand_ins(sample),
    )


def script_of(letter: str) -> str:
    """The first word of a letter's name, such as "LATIN" or "CJK"."""
    return unicodedata.name(letter, "").partition(" ")[0]


def _scripts(characters: Counter[str]) -> tuple[str, ...]:
    letters = Counter[str]()
    for letter in filter(str.isalpha, characters):
        letters[script_of(letter)] += characters[letter]
    return tuple(sorted(s for s in letters if letters[s] >= _SHARE_OF_A_SCRIPT * letters.total()))


def _abbreviations(language: Language) -> set[str]:
    """Moses's list for the language, and the English one, whose titles turn up everywhere."""
    from sacremoses.corpus import NonbreakingPrefixes

    lists = NonbreakingPrefixes()
    codes = {"en", language.code} & lists.available_langs.keys()
    # A line with a comment is an abbreviation only before a number.
    return {line for code in codes for line in lists.words(code) if "#" not in line}


def _copied_and_localized(
    in_source: Counter[str], in_both: Counter[str]
) -> tuple[list[str], list[str]]:
    """The frequent spans that the translations copy, and the numbers and codes that they change."""
    frequent = sorted(span for span in in_source if in_source[span] >= OFTEN)
    copied = [span for span in frequent if in_both[span] >= _NEARLY_ALWAYS * in_source[span]]
    changed = sorted({*frequent} - {*copied})
    return copied, [span for span in changed if kind_of(span) in (Verbatim.NUMBER, Verbatim.CODE)]
