"""Finds which columns a header's names assign to each language."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import langcodes

from groundmt.corpus.text.languages import language_of

_ROLES = {
    "source": ["source", "src", "original"],
    "target": ["target", "tgt", "trg", "translation"],
}
_MOST_WORDS = 4
_SENTENCE_ENDS = tuple(".!?。।")


def places_of_languages(names: list[str], source: str, target: str) -> tuple[int, int] | None:
    """The columns of the source and of the target, from 0, if a header names both plainly."""
    in_one_way = zip(_ways(names, source, "source"), _ways(names, target, "target"), strict=True)
    for sources, targets in (*in_one_way, places_naming(names, source, target)):
        if len(sources) == len(targets) == 1 and sources != targets:
            return sources[0], targets[0]
    return None


def places_naming(names: list[str], source: str, target: str) -> tuple[list[int], list[int]]:
    """The columns that name the source and the target, each by the most reliable test that fits."""
    sources, targets = _ways(names, source, "source"), _ways(names, target, "target")
    return next(filter(None, sources), []), next(filter(None, targets), [])


def _ways(names: list[str], code: str, side: str) -> list[list[int]]:
    """The columns that name a language under each test, the most reliable test first."""
    language, whole, words = language_of(code).code, _parts(code), list(map(_words, names))
    ways: list[Callable[[list[str]], bool]] = [
        lambda cell: cell == whole,
        lambda cell: cell == [side],
        lambda cell: any(_holds(cell, name) for name in _names_of(language)),
        lambda cell: len(cell) < _MOST_WORDS and any(language_of(w).code == language for w in cell),
        lambda cell: any(role in cell for role in _ROLES[side]),
    ]
    return [[place for place, cell in enumerate(words) if fits(cell)] for fits in ways]


def names_a_language(name: str) -> bool:
    """Whether a column's name is the code of any major language, or holds its English name."""
    words = _words(name)
    if words and len(words[0]) == 2 and langcodes.tag_is_valid(name.replace("_", "-")):
        return True
    for word in words:
        with suppress(LookupError):
            found = langcodes.find(word, "en")
            if len(found.language or "") == 2 and word in _parts(found.display_name()):
                return True
    return False


def _words(name: str) -> list[str]:
    """The words of a cell, or none if it is too much like a sentence to be a name."""
    words = _parts(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))
    return [] if len(words) > _MOST_WORDS or name.endswith(_SENTENCE_ENDS) else words


def _parts(text: str) -> list[str]:
    return re.findall(r"[^\s_.,:;/()\[\]（）-]+", text.casefold())


def _holds(words: list[str], name: str) -> bool:
    return f" {name} " in f" {' '.join(words)} "


@cache
def _names_of(code: str) -> set[str]:
    """What the language is called, in all languages."""
    from language_data.names import code_to_names

    return {" ".join(_parts(name)) for name in code_to_names(code).values()}
