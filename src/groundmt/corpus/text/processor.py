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
    """Tokenises and truecases one language's text, and undoes both."""

    tokenizer: Tokenizer
    language: str
    casing: Casing | None = None

    @classmethod
    def of(cls, languages: Languages, side: Literal["source", "target"]) -> Self:
        """The processor for one side of some pairs, or of a model."""
        return cls(languages.tokenizer, getattr(languages, side), languages.casing.get(side))

    def read(self, lines: Iterable[str], name: object, first_line: int = 1) -> Iterator[list[str]]:
        """The tokens of each line. `name` says in a message where the lines are from."""
        sentences = each_tokenized(lines, self.tokenizer, self.language, name, first_line)
        return map(self.truecased, sentences)

    def truecased(self, tokens: list[str]) -> list[str]:
        """The tokens with the first word in its usual case."""
        return _with_first_word(tokens, self._usual_form) if self.casing else tokens

    def write(self, tokens: Sequence[str]) -> str:
        """Turn tokens into a line that is written like the training text."""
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
    """Find the words that usually have no capital, and whether sentences start with one."""
    counts, starts = Counter[str](), list[str]()
    for tokens in sentences:
        first = _first_word(tokens)
        starts += tokens[first : first + 1]
        # A capital on the first word says nothing about that word.
        counts.update(word for word in tokens[first : first + 1] if word[0].islower())
        counts.update(tokens[first + 1 :])
    lower = [w for w, n in counts.most_common() if w[0].islower() and n > counts[_capitalized(w)]]
    capitalized = sum(w[0].isupper() for w in starts) > sum(w[0].islower() for w in starts)
    return Casing(lower=" ".join(lower[:_WORDS_KEPT]), capitalized=capitalized)


def _first_word(tokens: Sequence[str]) -> int:
    """The place of the first word, after any quotation marks and brackets."""
    starts = (place for place, token in enumerate(tokens) if token[0].isalnum() or token[0] == "<")
    return next(starts, len(tokens))


def _with_first_word(tokens: Sequence[str], change: Callable[[str], str]) -> list[str]:
    first = _first_word(tokens)
    return [*tokens[:first], *map(change, tokens[first : first + 1]), *tokens[first + 1 :]]


def _capitalized(word: str) -> str:
    return word[0].title() + word[1:]
