"""The tokenisers. Each cuts a line into escaped tokens."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache

import regex

from groundmt.corpus.sentence_files import require_sentence
from groundmt.corpus.text import raw
from groundmt.corpus.text.languages import Language, language_of
from groundmt.corpus.text.tokens import escape, raw_token
from groundmt.settings.shared import Tokenizer
from groundmt.storage.files import normalized

Splitter = Callable[[str], list[str]]

_STAND_IN_LETTER = "ǂ"
_INSIDE_A_WORD = regex.compile(
    rf"(?<=\p{{L}}[\p{{M}}\u200c\u200d]*)[\p{{M}}\u200c\u200d]|{_STAND_IN_LETTER}"
)


def tokenize(
    lines: Iterable[str], method: Tokenizer, language: str, name: object
) -> list[list[str]]:
    """The escaped tokens of each line. `name` says in a message where the lines are from."""
    return list(each_tokenized(lines, splitter(method, language_of(language)), name))


def each_tokenized(
    lines: Iterable[str], split: Splitter, name: object, first_line: int = 1
) -> Iterator[list[str]]:
    """Yield the tokens of each line, and refuse a line past the limits."""
    for number, line in enumerate(lines, first_line):
        require_sentence(line, [], name, number)
        tokens = split(normalized(line))
        require_sentence(line, tokens, name, number)
        yield tokens


@cache
def splitter(method: Tokenizer, language: Language) -> Splitter:
    """The function that tokenises one language's lines."""
    if method == "raw":
        return lambda line: list(map(raw_token, raw.cut(line, language)))
    if method == "moses":
        split = _keeping_marks(moses(language.code))
        return escaping(lambda line: split(language.lower(line)))
    return escaping(spacy_words(language) if method == "spacy" else str.split)


def escaping(split: Splitter) -> Splitter:
    """Wrap a tokeniser so that its tokens are escaped."""
    return lambda line: escape(" ".join(split(line))).split()


def moses(code: str) -> Splitter:
    """Moses's tokeniser, after its normalisation of punctuation."""
    from sacremoses import MosesPunctNormalizer, MosesTokenizer

    normalizer, tokenizer = MosesPunctNormalizer(code), MosesTokenizer(code)
    return lambda line: list(tokenizer.tokenize(normalizer.normalize(line)))


def _keeping_marks(split: Splitter) -> Splitter:
    """Hide combining marks and joiners as letters, since Moses would cut a word at them."""

    def split_line(line: str) -> list[str]:
        hidden = iter(_INSIDE_A_WORD.findall(line))
        words = " ".join(split(_INSIDE_A_WORD.sub(_STAND_IN_LETTER, line)))
        return str(regex.sub(_STAND_IN_LETTER, lambda _: next(hidden), words)).split()

    return split_line


def spacy_words(language: Language) -> Splitter:
    """spaCy's tokeniser or, for a language that it lacks, one that splits off outer marks."""
    import spacy

    # spaCy's default for Chinese is one token for each character.
    config = {"nlp": {"tokenizer": {"segmenter": "jieba"}}} if language.code == "zh" else {}
    try:
        pipeline = spacy.blank(language.code, config=config)
    except ImportError:
        return lambda line: _split_off_punctuation(" ".join(language.segments(line)))
    return lambda line: [token.text for token in pipeline.tokenizer(line) if not token.is_space]


def _split_off_punctuation(line: str) -> list[str]:
    tokens = []
    for word in line.split():
        inside = [i for i, char in enumerate(word) if unicodedata.category(char)[0] != "P"]
        start, end = (inside[0], inside[-1] + 1) if inside else (0, len(word))
        tokens += [*word[:start], word[start:end], *word[end:]]
    return tokens
