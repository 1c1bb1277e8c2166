"""What a language's code means for its text. Every tokeniser, caser and metric asks here."""

import logging
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import Literal, NamedTuple

import regex

IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc"
SOUTHEAST_ASIAN = r"\p{Line_Break=Complex_Context}"
"""Regex character classes for the scripts that put no spaces between words."""

Segmenter = Literal["jieba", "japanese", "characters", "icu"]
_SEGMENTERS: dict[str, Segmenter] = {
    **dict.fromkeys(["Hans", "Hant", "Hani"], "jieba"),
    "Jpan": "japanese",
    **dict.fromkeys(["Hira", "Kana"], "characters"),
    **dict.fromkeys(["Thai", "Laoo", "Khmr", "Mymr"], "icu"),
}
_IDEOGRAPH_RUN = regex.compile(f"([{IDEOGRAPHS}]+)")
_SOUTHEAST_ASIAN_RUN = regex.compile(rf"({SOUTHEAST_ASIAN}[{SOUTHEAST_ASIAN}\p{{M}}\u200c\u200d]*)")
LINES_LOOKED_AT = 1000
_TOO_LONG_FOR_A_WORD = regex.compile(
    rf"[{IDEOGRAPHS}]{{6,}}|{SOUTHEAST_ASIAN}{{16,}}|[\p{{L}}\p{{M}}\u0f0b]{{40,}}"
)
_WITH_DOTLESS_I = "tr", "az", "crh"


class Language(NamedTuple):
    """A language, however its code was spelt."""

    code: str
    """The shortest code, such as "zh" for "cmn" and "zh-CN"."""
    script: str
    """The script's code, such as "Hans"."""

    @property
    def segmenter(self) -> Segmenter | None:
        """The word segmenter, for a language that puts no spaces between words."""
        return _SEGMENTERS.get(self.script)

    @property
    def bleu_tokenizer(self) -> str:
        """The name of sacreBLEU's tokeniser for raw text in this language."""
        if self.segmenter == "jieba":
            return "zh"
        return "char" if self.segmenter else "13a"

    def segments(self, text: str) -> list[str]:
        """Cut each run of the language's unspaced script into words, and leave the rest as is."""
        if not self.segmenter:
            return [text]
        runs = _SOUTHEAST_ASIAN_RUN if self.segmenter == "icu" else _IDEOGRAPH_RUN
        parts = enumerate(runs.split(text))
        return [word for n, part in parts for word in (self._words(part) if n % 2 else [part])]

    def lower(self, text: str) -> str:
        """The text in lower case. `str.lower` alone would turn "İ" into two characters."""
        if self.code in _WITH_DOTLESS_I:
            text = text.replace("I", "ı")
        return text.replace("İ", "i").lower()

    def capitalized(self, word: str) -> str:
        """The word with a capital first letter."""
        if self.code in _WITH_DOTLESS_I and word.startswith("i"):
            return "İ" + word[1:]
        if self.code == "nl" and word.startswith("ij"):
            return "IJ" + word[2:]
        return word[0].title() + word[1:]

    def uncapitalized(self, word: str) -> str:
        """The reverse of `capitalized`."""
        size = 2 if self.code == "nl" and word.startswith("IJ") else 1
        return self.lower(word[:size]) + word[size:]

    def _words(self, run: str) -> Iterable[str]:
        if self.segmenter in ("icu", "japanese"):
            from icu4py.breakers import WordBreaker

            return WordBreaker(run, "und")  # ICU picks its dictionary by the script.
        if self.segmenter == "jieba":
            import jieba

            jieba.setLogLevel(logging.ERROR)
            return jieba.lcut(run)  # type: ignore[no-any-return]
        return run


@cache
def language_of(code: str) -> Language:
    """The language of a code in any usual spelling. A made-up code gets no special treatment."""
    import langcodes  # Most jobs never ask, and its tables take a while to load.

    first_part = code.lower().replace("_", "-").partition("-")[0]
    try:
        tag = langcodes.Language.get(code)
    except ValueError:
        return language_of(first_part) if first_part != code else Language(code, "Latn")
    usual = tag.prefer_macrolanguage().language or first_part
    # Tools know Tagalog as "tl", which langcodes would turn into "fil".
    return Language(min(usual, first_part, key=len), tag.maximize().script or "Latn")


def looks_unsegmented(lines: Iterable[str]) -> bool:
    """Whether much of a text's first lines is in runs of letters that are too long for words."""
    sample = " ".join(islice(lines, LINES_LOOKED_AT))
    return 4 * sum(map(len, _TOO_LONG_FOR_A_WORD.findall(sample))) > len(sample)
