"""From a line of text to tokens and back.

Our own symbols are written `<name>`, subwords begin with `▁`, and exchange formats split on `|||`.
So the tokeniser escapes those three characters, reversibly, and a user's "<s>" stays a plain word.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sized
from functools import cache, lru_cache

from groundmt.corpus.text import raw
from groundmt.runtime import InputError
from groundmt.settings.shared import CATEGORIES, Tokenizer
from groundmt.storage.files import normalized

MAX_LINE_WORDS = 2000
MAX_LINE_CHARACTERS = 50_000

MASKS = {name: f"<{name}>" for name in (*CATEGORIES, "color")}
"""What degradation writes in place of a word."""

_ESCAPES = {"␛": "␛e", "<": "␛l", "|": "␛p", "▁": "␛u"}
_ESCAPED = re.compile(f"[{''.join(_ESCAPES)}]")
_UNESCAPES = {escaped: character for character, escaped in _ESCAPES.items()}
_UNESCAPES["␛j"] = raw.JOINER
_TYPED_MASK = re.compile(f"￭?(?:␛l|&lt;)￭? ?({'|'.join(MASKS)}) ?￭?(?:>|&gt;)￭?")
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
    """Yield the escaped tokens of each line, and refuse a line past the limits."""
    split = _splitter(method, language)
    for number, line in enumerate(lines, first_line):
        require_sentence(line, [], name, number)
        tokens = split(normalized(line))
        require_sentence(line, tokens, name, number)
        yield tokens


def require_sentence(line: str, words: Sized, name: object, number: int) -> None:
    """Refuse a line that is too long to be a sentence."""
    if len(line) > MAX_LINE_CHARACTERS or len(words) > MAX_LINE_WORDS:
        raise InputError(
            f"{name}, line {number}: the limit is {MAX_LINE_WORDS} words and "
            f"{MAX_LINE_CHARACTERS} characters. Put one sentence on each line."
        )


def escape(text: str) -> str:
    """Hide the characters that mean something to us. `to_text` brings them back."""
    return _ESCAPED.sub(lambda match: _ESCAPES[match[0]], text)


def to_text(tokens: Iterable[str]) -> str:
    """The tokens as the user wrote them, with a space between each two."""
    return re.sub("␛[ejlpu]", lambda match: _UNESCAPES[match[0]], " ".join(tokens))


def detokenize(tokens: Iterable[str], language: str) -> str:
    """The reverse of the `raw` tokeniser."""
    pieces = (
        raw.Piece(to_text([t.replace(raw.JOINER, "")]), t[0] == raw.JOINER, t[-1] == raw.JOINER)
        for t in tokens
    )
    return raw.join(pieces, language)


def with_typed_masks(tokens: list[str]) -> list[str]:
    """Each "<people>" and the like as a mask, whichever way the tokeniser has cut it."""
    return _TYPED_MASK.sub(r" <\1> ", " ".join(tokens)).split()


def plain_word(token: str) -> str:
    """The word that a token stands for: "'s" for "&apos;s", and "people" for its mask."""
    if token.startswith("<"):
        return token.strip("<>")
    word = to_text([token.strip(raw.JOINER) or token])
    return _MOSES_ESCAPE.sub(lambda match: html.unescape(match[0]), word)


@lru_cache(maxsize=100_000)
def is_punctuation(token: str) -> bool:
    """Whether a token is made of punctuation marks alone."""
    return all(unicodedata.category(character)[0] == "P" for character in plain_word(token))


@cache
def _splitter(method: Tokenizer, language: str) -> Splitter:
    if method == "raw":
        return lambda line: list(map(_raw_token, raw.cut(line, language)))
    if method == "moses":
        split = _moses(language)
    else:
        split = _spacy(language) if method == "spacy" else str.split
    return lambda line: escape(" ".join(split(line))).split()


def _raw_token(piece: raw.Piece) -> str:
    text = escape(piece.text).replace(raw.JOINER, "␛j")
    text = raw.JOINER + text if piece.joins_left else text
    return text + raw.JOINER if piece.joins_right else text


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
    """Tokenise a language that spaCy lacks, by splitting off each word's outer marks."""
    tokens = []
    for word in line.split():
        inside = [i for i, char in enumerate(word) if unicodedata.category(char)[0] != "P"]
        start, end = (inside[0], inside[-1] + 1) if inside else (0, len(word))
        tokens += [*word[:start], word[start:end], *word[end:]]
    return tokens
