"""Truecasing of raw text: a word is given to a system in the case that it usually has.

Output gets a capital if most of the training text starts with one.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from groundmt.corpus.text.languages import Language
from groundmt.corpus.text.tokens import is_word, kind_of
from groundmt.storage.model_folder import Casing

_WORDS_KEPT = 100_000
_SMALL_WORDS = 50
"""This many of the most frequent words may stay in lower case in a title."""
_LONGEST_ACRONYM = 3


@dataclass(frozen=True)
class Truecaser:
    """Changes the case of tokenised sentences in one language."""

    language: Language
    casing: Casing

    def truecased(self, tokens: Sequence[str]) -> list[str]:
        """The tokens with the first word in its usual case."""
        return self._with_first_word(tokens, self._usual_first_word)

    def capitalized(self, tokens: Sequence[str]) -> list[str]:
        """The tokens with a first capital, if the training text has those. "iPhone" stays as is."""
        if not self.casing.capitalized:
            return list(tokens)
        capitalized = self.language.capitalized
        return self._with_first_word(tokens, lambda w: capitalized(w) if w.islower() else w)

    def in_ordinary_case(self, tokens: Sequence[str]) -> list[str]:
        """Truecase the first word, and undo ALL CAPS and Title Case.

        A long word in capitals is recased in any sentence. An unknown word never is.
        """
        words = [token for token in tokens if token[0].isalpha() and not kind_of(token)]
        is_unusual = self._is_in_capitals(words) or self._is_title(words)
        changing = {w for w in words if is_unusual or (w.isupper() and len(w) > _LONGEST_ACRONYM)}
        usual = [self._usual.get(self._folded(t), t) if t in changing else t for t in tokens]
        return self.truecased(usual)

    @staticmethod
    def _is_in_capitals(words: list[str]) -> bool:
        """Detect ALL CAPS. Skip a one-letter first word, which `truecased` may have lowered."""
        telling = words[1:] if words and len(words[0]) == 1 else words
        return all(word.replace("ß", "").isupper() for word in telling)

    def _is_title(self, words: list[str]) -> bool:
        """Detect Title Case: all but small words have capitals, and enough usually have none."""
        plain = [word for word in words[1:] if not word[0].isupper()]
        raised = [w for w in words[1:] if len(w) > 1 and self._usual_first_word(w) != w]
        enough = max(2, len(plain)) if plain else 1
        return len(raised) >= enough and self._small_words.issuperset(plain)

    def _with_first_word(self, tokens: Sequence[str], change: Callable[[str], str]) -> list[str]:
        first, changed = _first_word(tokens), list(tokens)
        if first < len(tokens) and not kind_of(tokens[first]):
            changed[first] = change(tokens[first])
        return changed

    def _usual_first_word(self, word: str) -> str:
        lowered = self.language.uncapitalized(word)
        return lowered if lowered in self._lower_words else word

    def _folded(self, word: str) -> str:
        return self.language.lower(word).casefold()

    @cached_property
    def _lower_words(self) -> set[str]:
        return set(self.casing.lower.split())

    @cached_property
    def _small_words(self) -> set[str]:
        return set(self.casing.lower.split()[:_SMALL_WORDS])

    @cached_property
    def _usual(self) -> dict[str, str]:
        words = [*reversed(self.casing.lower.split()), *self.casing.upper.split()]
        return {self._folded(word): word for word in words}


def learn_casing(sentences: Iterable[Sequence[str]], language: Language) -> Casing:
    """Find each word's usual case, and whether sentences start with a capital."""
    counts, starts = Counter[str](), Counter[str]()
    for tokens in sentences:
        first = _first_word(tokens)
        starts.update(tokens[first : first + 1])
        # A capital on the first word says nothing about that word.
        counts.update(word for word in tokens[first : first + 1] if word[0].islower())
        counts.update(tokens[first + 1 :])
    by_frequency = [word for word, _ in counts.most_common() if word[0].isalpha()]
    lower = [
        word
        for word in by_frequency
        if word[0].islower() and counts[word] > counts[language.capitalized(word)]
    ]
    usual: dict[str, str] = {}
    for word in [*by_frequency, *(word for word, _ in starts.most_common())]:
        usual.setdefault(language.lower(word), word)
    upper = [word for word in usual.values() if word[0].isupper()]
    balance = sum(n * (word[0].isupper() - word[0].islower()) for word, n in starts.items())
    return Casing(
        lower=" ".join(lower[:_WORDS_KEPT]),
        upper=" ".join(upper[:_WORDS_KEPT]),
        capitalized=balance > 0,
    )


def _first_word(tokens: Sequence[str]) -> int:
    """The place of the first word, after any quotation marks, brackets and markup."""
    return next((place for place, token in enumerate(tokens) if is_word(token)), len(tokens))
