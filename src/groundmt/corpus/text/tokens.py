"""Tokens, and the text that they stand for.

Our own symbols are written `<name>`, subwords begin with `▁`, and exchange formats split on `|||`.
So a token has those three characters escaped, reversibly, and a user's "<s>" stays a plain word.
"""

import html
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from groundmt.corpus.text.languages import Language
from groundmt.corpus.text.raw import JOINER, Piece, join
from groundmt.corpus.text.verbatim import Verbatim, verbatim_kind
from groundmt.settings.shared import CATEGORIES

MASKS = {name: f"<{name}>" for name in (*CATEGORIES, "color")}
"""What degradation writes in place of a word."""
SPACE = "␛s"
"""A space as a token, or inside one."""

_ESCAPES = {"␛": "␛e", "<": "␛l", "|": "␛p", "▁": "␛u"}
_TO_ESCAPE = re.compile(f"[{''.join(_ESCAPES)}]")
_UNESCAPES = {escaped: character for character, escaped in _ESCAPES.items()}
_UNESCAPES |= {"␛j": JOINER, SPACE: " "}
ESCAPE = re.compile("|".join(_UNESCAPES))
_YET_TO_ESCAPE = re.compile(f"(?!{ESCAPE.pattern}){_TO_ESCAPE.pattern}")
_TYPED_MASK = re.compile(f"￭?(?:␛l|&lt;)￭? ?({'|'.join(MASKS)}) ?￭?(?:>|&gt;)￭?")
MOSES_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d+);")


def escape(text: str) -> str:
    """Escape the characters that we reserve. `to_text` brings them back."""
    return _TO_ESCAPE.sub(lambda match: _ESCAPES[match[0]], text)


def escape_once(text: str) -> str:
    """Escape text that may be one of our own exports, leaving its existing escapes alone."""
    return _YET_TO_ESCAPE.sub(lambda match: _ESCAPES[match[0]], text)


def to_text(tokens: Iterable[str]) -> str:
    """The tokens as the user wrote them, with a space between each two."""
    return ESCAPE.sub(lambda match: _UNESCAPES[match[0]], " ".join(tokens))


@lru_cache(maxsize=100_000)
def raw_token(piece: Piece) -> str:
    """A piece of raw text as a token, with its joiners."""
    text = escape(piece.text).replace(JOINER, "␛j").replace(" ", SPACE)
    text = JOINER + text if piece.joins_left else text
    return text + JOINER if piece.joins_right else text


def detokenize(tokens: Iterable[str], language: Language) -> str:
    """The reverse of the `raw` tokeniser."""
    pieces = (
        Piece(to_text([t.replace(JOINER, "")]), t[0] == JOINER, t[-1] == JOINER) for t in tokens
    )
    return join(pieces, language)


def with_typed_masks(tokens: list[str]) -> list[str]:
    """Turn each typed "<people>" and the like into a mask, however the tokeniser has cut it."""
    return _TYPED_MASK.sub(r" <\1> ", " ".join(tokens)).split()


def is_mask(token: str) -> bool:
    """Whether a token is one of our own symbols. A user's "<" is escaped."""
    return token.startswith("<")


def plain_word(token: str) -> str:
    """The word that a token stands for: "'s" for "&apos;s", and "people" for its mask."""
    if is_mask(token):
        return token.strip("<>")
    word = to_text([token.strip(JOINER) or token])
    return MOSES_ESCAPE.sub(lambda match: html.unescape(match[0]), word)


@lru_cache(maxsize=100_000)
def is_punctuation(token: str) -> bool:
    """Whether a token is made of punctuation marks alone."""
    return all(unicodedata.category(character)[0] == "P" for character in plain_word(token))


@lru_cache(maxsize=100_000)
def kind_of(token: str) -> Verbatim | None:
    """The `Verbatim` kind of a token of raw text, or None if it is to be translated."""
    return None if is_mask(token) else verbatim_kind(to_text([token.strip(JOINER)]))


@lru_cache(maxsize=100_000)
def is_word(token: str) -> bool:
    """Whether a token of raw text is a word, a mask or the like, and no mark or markup."""
    if kind := kind_of(token):
        return kind.is_word
    return is_mask(token) or token.lstrip(JOINER)[:1].isalnum()
