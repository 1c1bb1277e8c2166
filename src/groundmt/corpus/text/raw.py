"""Cuts raw text of any language into words and marks, such that it can be put together again.

A mark that touched its neighbour carries a joiner on that side: `(￭ a dog ￭) ￭.` Chinese and
Japanese put no spaces around their own characters, so those need none.
"""

import logging
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex

JOINER = "￭"

_IDEOGRAPH = r"[\p{Han}\p{Hiragana}\p{Katakana}\u30fc]"
_UNSPACED = regex.compile(rf"{_IDEOGRAPH}|[\u3000-\u303f\uff01-\uff60]")
_LETTER = r"[\p{L}\p{M}\p{N}\u200c\u200d\u00ad]"
_WORD = rf"{_LETTER}+(?:(?:-|(?<=\d)[.,:](?=\d)){_LETTER}+)*"
_PIECE = regex.compile(rf"(?P<word>{_WORD})|\.+|\X")
_RUN = regex.compile(rf"({_IDEOGRAPH}+)")


class Piece(NamedTuple):
    """A word or a mark, and whether it touched the one before it and the one after it."""

    text: str
    joins_left: bool = False
    joins_right: bool = False


def is_unspaced(language: str) -> bool:
    """Whether a language puts no spaces between its words."""
    return base_language(language) in ("zh", "yue", "ja")


def cut(line: str, language: str) -> Iterator[Piece]:
    """Cut a line into its words and marks."""
    unspaced = is_unspaced(language)
    for chunk in line.split():
        found = [m for part in _segments(chunk, language) for m in _PIECE.finditer(part)]
        pieces = [Piece(match[0]) for match in found]
        for place in range(1, len(pieces)):
            left, right = pieces[place - 1], pieces[place]
            if unspaced and _needs_no_joiner(left.text, right.text):
                continue
            if found[place]["word"]:
                pieces[place - 1] = left._replace(joins_right=True)
            else:
                pieces[place] = right._replace(joins_left=True)
        yield from pieces


def join(pieces: Iterable[Piece], language: str) -> str:
    """Put pieces together again, in whatever order they come: the reverse of `cut`."""
    text, joins, unspaced = "", True, is_unspaced(language)
    for piece in pieces:
        joins = joins or piece.joins_left or (unspaced and _needs_no_joiner(text, piece.text))
        text += piece.text if joins else f" {piece.text}"
        joins = piece.joins_right
    return text.strip()


def _needs_no_joiner(left: str, right: str) -> bool:
    return bool(_UNSPACED.search(left[-1:] + right[:1]))


def _segments(chunk: str, language: str) -> Iterator[str]:
    """Chinese falls into jieba's words, and Japanese into characters."""
    for place, run in enumerate(_RUN.split(chunk) if is_unspaced(language) else [chunk]):
        if place % 2 == 0:
            yield run
        elif base_language(language) == "ja":
            yield from run
        else:
            import jieba

            jieba.setLogLevel(logging.ERROR)
            yield from jieba.cut(run)


def base_language(language: str) -> str:
    """A language's code without its region, as "zh" for "zh-TW"."""
    return language.lower().replace("_", "-").partition("-")[0]
