"""From a line of text to tokens and back.

Our own symbols are written `<name>`, subwords begin with `▁`, and exchange formats split on `|||`.
So the tokeniser escapes those three characters, reversibly, and a user's "<s>" stays a plain word.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache

from groundmt.errors import InputError
from groundmt.files import split_words
from groundmt.settings.stages import CATEGORIES, Tokenizer

MAX_LINE_WORDS = 2000
MAX_LINE_CHARACTERS = 50_000

TAGS = {name: f"<{name}>" for name in (*CATEGORIES, "color")}
"""What degradation writes in place of a word."""

_ESCAPES = {"␛": "␛e", "<": "␛l", "|": "␛p", "▁": "␛u"}
_ESCAPED = re.compile(f"[{''.join(_ESCAPES)}]")
_UNESCAPES = {escaped: character for character, escaped in _ESCAPES.items()}
_MOSES_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d+);")

Splitter = Callable[[str], list[str]]


def tokenize(
    lines: Iterable[str], method: Tokenizer, language: str, name: object
) -> list[list[str]]:
    """The escaped tokens of each line. `name` says in a message where the lines are from."""
    return list(each_tokenized(lines, method, language, name))


def each_tokenized(
    lines: Iterable[str], method: Tokenizer, language: str, name: object, first_line: int = 1
) -> Iterator[list[str]]:
    split = _splitter(method, language)
    for number, line in enumerate(lines, first_line):
        too_long = len(line) > MAX_LINE_CHARACTERS
        words = [] if too_long else split(" ".join(split_words(line)))
        if too_long or len(words) > MAX_LINE_WORDS:
            raise InputError(
                f"{name}, line {number}: the limit is {MAX_LINE_WORDS} words and "
                f"{MAX_LINE_CHARACTERS} characters. Put one sentence on each line."
            )
        yield escape(" ".join(words)).split()


def escape(text: str) -> str:
    return _ESCAPED.sub(lambda match: _ESCAPES[match[0]], text)


def to_text(tokens: Iterable[str]) -> str:
    """The tokens as the user wrote them, with a space between each two."""
    return re.sub("␛[elpu]", lambda match: _UNESCAPES[match[0]], " ".join(tokens))


def plain_word(token: str) -> str:
    """The word that a token stands for: "'s" for "&apos;s", and "people" for its tag."""
    if token.startswith("<"):
        return token.strip("<>")
    return _MOSES_ESCAPE.sub(lambda match: html.unescape(match[0]), to_text([token]))


@lru_cache(maxsize=100_000)
def is_punctuation(token: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in plain_word(token))


@cache
def _splitter(method: Tokenizer, language: str) -> Splitter:
    if method == "moses":
        return _moses(language)
    return _spacy(language) if method == "spacy" else str.split


def _moses(language: str) -> Splitter:
    from sacremoses import MosesPunctNormalizer, MosesTokenizer

    normalizer, tokenizer = MosesPunctNormalizer(language), MosesTokenizer(language)
    return lambda line: list(tokenizer.tokenize(normalizer.normalize(line.lower())))


def _spacy(language: str) -> Splitter:
    import spacy

    if language == "zh":
        # spaCy's default for Chinese is one token for each character.
        pipeline = spacy.blank("zh", config={"nlp": {"tokenizer": {"segmenter": "jieba"}}})
    else:
        try:
            pipeline = spacy.blank(language)
        except ImportError:
            return _split_off_punctuation
    return lambda line: [token.text for token in pipeline.tokenizer(line) if not token.is_space]


def _split_off_punctuation(line: str) -> list[str]:
    """For a language that spaCy lacks. Marks and joiners stay with the letter before them."""
    tokens = []
    for word in line.split():
        inside = [i for i, char in enumerate(word) if unicodedata.category(char)[0] != "P"]
        start, end = (inside[0], inside[-1] + 1) if inside else (0, len(word))
        tokens += [*word[:start], word[start:end], *word[end:]]
    return tokens
