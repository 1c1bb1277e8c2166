"""How one side of a corpus is written: from its lines to a system's tokens, and back.

Raw text is truecased: a first word loses its capital if it is usually written without one. Output
gets a capital if most of the training text starts with one.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from groundmt.corpus.text.tokens import detokenize, each_tokenized, to_text
from groundmt.settings.shared import Tokenizer
from groundmt.storage.model_folder import Casing, Languages

_WORDS_KEPT = 20_000


@dataclass(frozen=True)
class TextProcessor:
    tokenizer: Tokenizer
    language: str
    casing: Casing | None = None

    @classmethod
    def of(cls, languages: Languages, side: Literal["source", "target"]) -> Self:
        return cls(languages.tokenizer, getattr(languages, side), languages.casing.get(side))

    def read(self, lines: Iterable[str], name: object, first_line: int = 1) -> Iterator[list[str]]:
        sentences = each_tokenized(lines, self.tokenizer, self.language, name, first_line)
        return map(self.truecased, sentences)

    def truecased(self, tokens: list[str]) -> list[str]:
        return _with_first_word(tokens, self._usual_form) if self.casing else tokens

    def write(self, tokens: Sequence[str]) -> str:
        if self.tokenizer != "raw":
            return to_text(tokens)
        if self.casing and self.casing.capitalized:
            tokens = _with_first_word(tokens, _capitalized)
        return detokenize(tokens, self.language)

    def _usual_form(self, word: str) -> str:
        lowered = word[0].lower() + word[1:]
        return lowered if lowered in self._lower_words else word

    @cached_property
    def _lower_words(self) -> set[str]:
        return set(self.casing.lower.split() if self.casing else ())


def learn_casing(sentences: Iterable[Sequence[str]]) -> Casing:
    inside, capitals = Counter[str](), 0
    for tokens in sentences:
        first = _first_word(tokens)
        for word in tokens[first : first + 1]:
            capitals += word[0].isupper() - word[0].islower()
            inside[word] += word[0].islower()
        inside.update(tokens[first + 1 :])
    lower = [
        word
        for word, count in inside.most_common()
        if word[0].islower() and count > inside[_capitalized(word)]
    ]
    return Casing(lower=" ".join(lower[:_WORDS_KEPT]), capitalized=capitals > 0)


def _first_word(tokens: Sequence[str]) -> int:
    """Its place, after any quotation marks and brackets."""
    starts = (place for place, token in enumerate(tokens) if token[0].isalnum() or token[0] == "<")
    return next(starts, len(tokens))


def _with_first_word(tokens: Sequence[str], change: Callable[[str], str]) -> list[str]:
    first = _first_word(tokens)
    return [*tokens[:first], *map(change, tokens[first : first + 1]), *tokens[first + 1 :]]


def _capitalized(word: str) -> str:
    return word[0].title() + word[1:]
