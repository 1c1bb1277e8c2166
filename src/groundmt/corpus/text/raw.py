"""Cuts raw text of any language into words and marks, such that it can be put together again.

A mark that touched its neighbour carries a joiner on that side: `(￭ a dog ￭) ￭.` Scripts that put
no spaces between words need none. In Thai and its neighbours a space ends a phrase, and so is a
piece itself.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

import regex

from groundmt.corpus.text.languages import IDEOGRAPHS, SOUTHEAST_ASIAN, Language
from groundmt.corpus.text.verbatim import Verbatim, split_at_spans, verbatim_kind

JOINER = "￭"

_WIDE = regex.compile(rf"[{IDEOGRAPHS}\u3000-\u303f\uff01-\uff60]")
_SOUTHEAST_ASIAN = regex.compile(SOUTHEAST_ASIAN)
_LETTER = r"[\p{L}\p{M}\p{N}\u200c\u200d\u00ad]"
_WORD = rf"{_LETTER}+(?:(?:-|(?<=\d)[.,:](?=\d)){_LETTER}+)*"
_PIECE = regex.compile(rf"(?P<word>{_WORD})|\.+|\X")


class Piece(NamedTuple):
    """A word or a mark, and whether it touched the one before it and the one after it."""

    text: str
    joins_left: bool = False
    joins_right: bool = False


class _Sort(IntEnum):
    """A piece's kind. Of two that touch, the higher gets the joiner, so words keep one form."""

    WORD = 0
    SPAN = 1
    MARK = 2


def cut(line: str, language: Language, keep_spans: bool = True) -> list[Piece]:
    """Cut a line into its words and marks. An address, a tag or the like is one piece."""
    pieces: list[Piece] = []
    last_sort, segmenter = None, language.segmenter
    parts = split_at_spans(line) if keep_spans else [(line, None)]
    for text, sort in _sorted_texts(parts, language):
        if sort is None:  # A space.
            last_sort = None
            continue
        piece = Piece(text)
        if segmenter and pieces and _needs_no_joiner(pieces[-1].text, text, language):
            if last_sort is None and segmenter == "icu":
                pieces.append(Piece(" "))
        elif last_sort is not None:
            if sort == _Sort.WORD or last_sort > sort:
                pieces[-1] = pieces[-1]._replace(joins_right=True)
            else:
                piece = Piece(text, joins_left=True)
        pieces.append(piece)
        last_sort = sort
    return pieces


def join(pieces: Iterable[Piece], language: Language) -> str:
    """Put pieces together again, in whatever order they come: the reverse of `cut`."""
    text, last = "", Piece("", joins_right=True)
    for piece in pieces:
        joins = last.joins_right or piece.joins_left
        if _needs_no_joiner(text, piece.text, language):
            joins = joins or not _is_address_beside_word(last.text, piece.text)
        text += piece.text if joins else f" {piece.text}"
        last = piece
    return " ".join(text.split())


def _is_address_beside_word(left: str, right: str) -> bool:
    """Whether an address touches a word, so that a reader needs a space to tell where it ends."""
    return any(
        verbatim_kind(one) == Verbatim.ADDRESS
        and any(map(str.isalpha, one))
        and other[:1].isalpha()
        for one, other in ((left, right), (right, left))
    )


def _sorted_texts(
    parts: Iterable[tuple[str, Verbatim | None]], language: Language
) -> Iterator[tuple[str, _Sort | None]]:
    """Each piece's text with its sort, and each space with None."""
    for part, kind in parts:
        if kind:
            yield part, _Sort.SPAN
            continue
        for place, chunk in enumerate(part.split(" ")):
            if place:
                yield " ", None
            for segment in language.segments(chunk):
                if segment.isalpha():  # Most are, and this is much quicker than the pattern.
                    yield segment, _Sort.WORD
                    continue
                for match in _PIECE.finditer(segment):
                    yield match[0], _Sort.WORD if match["word"] else _Sort.MARK


def _needs_no_joiner(left: str, right: str, language: Language) -> bool:
    if not language.segmenter:
        return False
    unspaced = _SOUTHEAST_ASIAN if language.segmenter == "icu" else _WIDE
    return bool(unspaced.search(left[-1:] + right[:1]))
