"""Gives raw text one spelling for what can be typed in several ways."""

import html
import re
import unicodedata

from groundmt.corpus.text.languages import Language
from groundmt.corpus.text.verbatim import split_at_spans
from groundmt.storage.files import normalized

_INVISIBLE, _HYPHENS = "\u00ad\u200b\u200e\u200f\u2060\ufeff", "\u2010\u2011"
_OTHERS = dict.fromkeys(_INVISIBLE, "") | dict.fromkeys(_HYPHENS, "-")
_MARKS = {**dict.fromkeys("‘’‚´", "'"), **dict.fromkeys("“”„", '"'), "…": "..."}
_LIGATURES_AND_FULL_WIDTH = "\ufb00-\ufb06\uff10-\uff19\uff21-\uff3a\uff41-\uff5a"
_VARIANT = re.compile(f"[{''.join(_OTHERS | _MARKS)}{_LIGATURES_AND_FULL_WIDTH}]")
_ENTITY = re.compile(r"&(?:[A-Za-z]+\d*|#\d{1,7}|#x[\dA-Fa-f]{1,6});")


def plain_form(line: str, language: Language, keep_typography: bool) -> str:
    """Decode HTML entities and, unless `keep_typography`, normalise quotes, hyphens and the like.

    Addresses and markup stay as they are.
    """
    if not ("&" in line or _VARIANT.search(line)):
        return line

    def plain(text: str) -> str:
        text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
        return text if keep_typography else _VARIANT.sub(lambda m: _plain(m[0], language), text)

    return normalized("".join(text if kind else plain(text) for text, kind in split_at_spans(line)))


def _plain(character: str, language: Language) -> str:
    if character in _MARKS:
        # With no spaces around it, only a quotation mark's shape says whether it opens or closes.
        return character if language.segmenter else _MARKS[character]
    return _OTHERS.get(character, unicodedata.normalize("NFKC", character))
