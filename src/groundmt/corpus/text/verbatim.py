"""Finds the parts of raw text that a translator copies and does not translate."""

from collections.abc import Iterator
from enum import Enum
from functools import cache, lru_cache

import regex

from groundmt.corpus.text.languages import IDEOGRAPHS, SOUTHEAST_ASIAN


class Verbatim(Enum):
    """The kinds of text that are copied and not translated."""

    MARKUP = "markup"
    ADDRESS = "address"
    PLACEHOLDER = "placeholder"
    CODE = "code"
    NUMBER = "number"
    SYMBOL = "symbol"

    @property
    def is_word(self) -> bool:
        """Whether this kind plays a part in its sentence's grammar, as a name does."""
        return self not in (Verbatim.MARKUP, Verbatim.SYMBOL)


_UNSPACED = rf"{IDEOGRAPHS}{SOUTHEAST_ASIAN}"
# In Chinese or Thai, the sentence goes on with no space after an address.
_LETTER = rf"[\w--[{_UNSPACED}]]"
_NAME = rf"{_LETTER}+(?:[.-]{_LETTER}+)*"
_PATH = rf"""(?:
    [^\s<>"“”„«»()\[\]{_UNSPACED}\u3000-\u303f\uff01-\uff60\p{{Emoji_Presentation}}]
    | \([^\s()]{{0,200}}\) | \[\w{{0,200}}\] | (?<=[/=])[{_UNSPACED}]++
)+ (?<![.,;:!?'’।؟،…])"""
_ENDINGS = (
    "com|org|net|edu|gov|int|info|io|dev|app|eu|uk|de|fr|ch|nl|ru|cn|jp"
    "|html?|pdf|txt|csv|json|xml|docx?|xlsx?|jpe?g|png|gif|zip|exe|py|js"
)
_PATTERNS = {
    Verbatim.MARKUP: r"""
        </?[A-Za-z][\w:.-]*+ (?:\ [\w:-]++ (?:=(?:"[^"]*+"|'[^']*+'|[^\s<>]++))?){0,50}+ \ ?/?>
        | <!--.{0,500}?--> | &(?:lt|gt|\#6[02]|\#x3[CEce]);  # Unescaped, these would be markup.
    """,
    Verbatim.ADDRESS: rf"""(?<![{_LETTER}@]|{_LETTER}[.+-]) (?:
        (?i:[a-z][a-z\d+]*+://|www\.|mailto:) {_PATH}
        | {_LETTER}[{_LETTER}.+%'-]{{0,63}}+ @ {_NAME}                       # dog@example.org
        | (?:{_LETTER}[{_LETTER}-]*+\.)+ (?:{_ENDINGS}) (?!{_LETTER})        # example.org, dog.jpg
          (?::\d+)? (?:/(?:{_PATH})?)?
        | (?:[a-z\d-]++\.)+ [a-z]{{2,}}+ / {_PATH}                           # bit.ly/dog
        | (?!\d++(?:\.\d{{3}}){{3}}) \d{{1,3}}(?:\.\d{{1,3}}){{3}} (?!\.?\d) (?::\d+)?  # 10.0.0.1
        | (?<![<>]) (?:~?/{_NAME}/|[A-Z]:\\) {_PATH}                         # /usr/bin, C:\dogs
    ) | (?<![{_LETTER}&]) (?:@{_NAME} | \#(?=\d*+\p{{L}}){_LETTER}++)        # @dog, #dogs
      | (?<![A-Za-z]) (?i:https?://|www\.) {_PATH}
    """,
    Verbatim.PLACEHOLDER: r"""
        (?<!\d) % (?:\d+\$|\(\w+\))? [-+0\#]? \d* (?:\.\d+)? (?:l{1,2}|h|z)? [sdifuxXegcpr@]
        | %[1-9](?![.,]?\d) | %[A-Z_]{2,}% | \$[A-Z_]{2,}\b | `[^`\s]{1,200}`
        | \{\{[^{}]{1,100}\}\} | [$%\#]?\{[\w.:,!<>\[\]$-]{0,100}\}
    """,
    Verbatim.CODE: r"""(?<![\p{Latin}\d_]|\d[.,]) (?:
        [A-Za-z]++\d | (?:[A-Z]++(?:-[A-Z]++){0,3}|[a-z]{1,2})-\d            # A320, XK-455
        | \d++[A-Za-z]++\d | \d++[A-RT-Z](?![A-Za-z]) | \d{3,}+-[A-Z]{2,3}\b  # 4x4, 5G, not 1990S
        | \d{5,}+[A-Za-z] | (?:[a-z]++|[A-Z]++)(?:_[A-Za-z\d]++)+            # user_name
    ) [A-Za-z\d]*+ (?:[-_./][A-Za-z]*+\d[A-Za-z\d]*+ | [-_/][A-Z]++(?![a-z]))*+ (?!\p{Latin})
    """,
}
# Every span holds one of these, and most lines hold none.
_MAY_HOLD_SPAN = regex.compile(r"[\d@#%{<$/\\_`&]|[.:]\w")
_NUMBER = regex.compile(r"[0-9]+(?:-[0-9]+)*")
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}]|.\ufe0f?\u20e3")


@cache
def _any_span() -> regex.Pattern:
    """The pattern of all spans, compiled on first use, since most jobs read no raw text."""
    groups = (f"(?P<{kind.value}>{pattern}\n)" for kind, pattern in _PATTERNS.items())
    return regex.compile("|".join(groups), regex.VERBOSE | regex.VERSION1)


def split_at_spans(line: str) -> Iterator[tuple[str, Verbatim | None]]:
    """The parts of a line: each span that the tokeniser must not cut, and the text between."""
    start = 0
    for match in _any_span().finditer(line) if _MAY_HOLD_SPAN.search(line) else ():
        yield line[start : match.start()], None
        yield match[0], Verbatim(match.lastgroup)
        start = match.end()
    yield line[start:], None


@lru_cache(maxsize=100_000)
def verbatim_kind(text: str) -> Verbatim | None:
    """The kind of one token's text, or None if it is translated, as "3rd" and "1,000" are."""
    if _NUMBER.fullmatch(text):
        return Verbatim.NUMBER
    if _EMOJI.match(text):
        return Verbatim.SYMBOL
    match = _MAY_HOLD_SPAN.search(text) and _any_span().fullmatch(text)
    return Verbatim(match.lastgroup) if match else None
