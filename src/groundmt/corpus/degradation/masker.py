"""Guesses which words degradation would mask in text that Entities does not cover.

The lexicon holds a word's most frequent category in annotated text: before one particular word,
before a class of words, and anywhere. The most specific entry decides.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from groundmt.corpus.text.tokens import plain_word
from groundmt.runtime import InputError
from groundmt.storage.schemas.text import MASK_LEXICON, MaskEntry

Categories = list[str | None]
"""For each token, the category that masks it, if any."""
_Key = tuple[str, str]

_MIN_COUNT_IN_CONTEXT = 2


class Masker:
    """Learns from annotated text which words are masked, and guesses that for other text."""

    def __init__(self, language: str, spacy_model: str | None) -> None:
        self._about = {"language": language, "spacy_model": spacy_model}
        self._pipeline = _load_pipeline(language, spacy_model)
        self._lexicon: dict[_Key, str | None] = {}

    @classmethod
    def read(cls, path: Path) -> "Masker":
        """Open a stored lexicon."""
        about = MASK_LEXICON.about(path)
        masker = cls(about["language"], about["spacy_model"])
        masker._lexicon = {(row.word, row.context): row.category for row in MASK_LEXICON.read(path)}
        return masker

    def write(self, path: Path, **figures: float) -> None:
        """Store the lexicon, with any figures that describe it."""
        entries = (MaskEntry(*key, category) for key, category in self._lexicon.items())
        MASK_LEXICON.write(path, entries, **self._about, **figures)

    def learn(self, sentences: Sequence[list[str]], categories: Sequence[Categories]) -> None:
        """Store each word's most frequent category, in each of its contexts."""
        seen: dict[_Key, Counter[str | None]] = defaultdict(Counter)
        for sentence, its_categories in zip(self._keys(sentences), categories, strict=True):
            for keys, category in zip(sentence, its_categories, strict=True):
                for key in keys:
                    seen[key][category] += 1
        self._lexicon = {
            (word, context): counts.most_common(1)[0][0]
            for (word, context), counts in seen.items()
            if any(seen[word, ""]) and (not context or counts.total() >= _MIN_COUNT_IN_CONTEXT)
        }

    def guess(self, sentences: Iterable[list[str]]) -> Iterator[Categories]:
        """For each sentence, the category that would mask each token, if any."""
        known = self._lexicon
        for sentence in self._keys(sentences):
            yield [next((known[key] for key in keys if key in known), None) for keys in sentence]

    def _keys(self, sentences: Iterable[list[str]]) -> Iterator[list[list[_Key]]]:
        """For each token, its keys from the most specific to the least."""
        from spacy.tokens import Doc

        vocabulary = self._pipeline.vocab
        docs = (Doc(vocabulary, [plain_word(token) for token in tokens]) for tokens in sentences)
        for doc in self._pipeline.pipe(docs):
            yield [
                [(token.lower_, context) for context in _contexts(token, following)]
                for token, following in zip(doc, [*doc[1:], None], strict=False)
            ]


def _contexts(token: Any, following: Any) -> list[str]:
    """A token's contexts. A phrase usually ends before punctuation, a stop word or a verb."""
    if following is None:
        return [f"{token.pos_} then a break", ""]
    is_break = following.is_stop or following.is_punct
    kind = "a break" if is_break else following.pos_ or f"-{following.suffix_}"
    return [f"before {following.lower_}", f"{token.pos_} then {kind}", ""]


def _load_pipeline(language: str, model: str | None) -> Any:
    import spacy

    # spaCy imports a module named after the code, which may come from an untrusted model folder.
    language = language if language.isalpha() else "xx"
    try:
        return spacy.load(model) if model else spacy.blank(language)
    except (OSError, ImportError) as error:
        if not model:
            return spacy.blank("xx")
        raise InputError(
            f"Could not load the spaCy pipeline '{model}': {error}\n"
            "Install it, or leave `degradation.spacy_model` unset."
        ) from error
