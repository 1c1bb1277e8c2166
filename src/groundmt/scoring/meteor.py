"""Meteor 1.5's exact and stem matching (Denkowski and Lavie 2014), from 0 to 100.

Published figures match paraphrases too, and so are higher. For those, name the original's jar.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import snowballstemmer

from groundmt.corpus.text.languages import language_of
from groundmt.corpus.text.stop_words import stop_words
from groundmt.scoring.meteor_alignment import Word, align
from groundmt.scoring.meteor_jar import run_jar
from groundmt.scoring.scores import References, SignedScore, present, tokenizer_of
from groundmt.scoring.settings import MeteorSettings
from groundmt.storage.files import read_lines


class _Parameters(NamedTuple):
    name: str
    alpha: float
    """The weight of recall against precision."""
    beta: float
    gamma: float
    """The exponent (`beta`) and the maximum (`gamma`) of the fragmentation penalty."""
    delta: float
    """The weight of a content word. A function word weighs 1 - delta."""
    stem_weight: float


_LANGUAGES = {
    "de": _Parameters("german", 0.95, 1.0, 0.55, 0.55, 0.8),
    "fr": _Parameters("french", 0.90, 1.4, 0.60, 0.65, 0.2),
    "en": _Parameters("english", 0.85, 0.2, 0.60, 0.75, 0.6),
}
_UNIVERSAL = _Parameters("universal", 0.70, 1.4, 0.30, 0.70, 0)


class _Statistics(NamedTuple):
    """A sentence's counts, which sum to a corpus's. The first four are weighted word counts."""

    hypothesis_matched: float
    hypothesis_length: float
    reference_matched: float
    reference_length: float
    matches: int
    chunks: int


def meteor(
    hypotheses: Sequence[str],
    references: References,
    language: str,
    settings: MeteorSettings,
    tokenize: str | None = "none",
) -> SignedScore:
    """Score each sentence against the best of its references, on the words of BLEU's tokeniser."""
    split, _ = tokenizer_of(tokenize, language)
    hypotheses, language = [*map(split, hypotheses)], language_of(language).code
    references = [[*map(split, present(own))] for own in references]
    if settings.jar:
        value, sentences = run_jar(Path(settings.jar), hypotheses, references, language)
        return SignedScore(value, f"original jar|lang:{language}|norm", sentences)
    scorer = _Scorer(language, settings.data)
    best = [
        max((scorer.statistics(hypothesis, each) for each in own), key=scorer.score)
        for hypothesis, own in zip(hypotheses, references, strict=True)
    ]
    total = _Statistics._make(map(sum, zip(*best, strict=True)))
    return SignedScore(scorer.score(total), scorer.signature, list(map(scorer.score, best)))


class _Scorer:
    def __init__(self, code: str, data: str | None) -> None:
        self._language = language = _LANGUAGES.get(code, _UNIVERSAL)
        stemmed = bool(language.stem_weight)
        self._stem = cache(snowballstemmer.stemmer(language.name).stemWord) if stemmed else str
        origin, self._function_words = _function_words(code, data)
        match = "exact+stem" if stemmed else "exact"
        self.signature = (
            f"params:{language.name}|match:{match}|function:{origin}|case:lc"
            "|no paraphrases, so not comparable with published Meteor 1.5"
        )

    def statistics(self, hypothesis: str, reference: str) -> _Statistics:
        ours, theirs = self._words(hypothesis), self._words(reference)
        alignment = align(ours, theirs)
        pairs = [(ours[i], theirs[j]) for i, j in alignment.matches]
        worth = [1 if one == other else self._language.stem_weight for one, other in pairs]
        flawless = alignment.chunks == 1 and len(pairs) == len(ours) == len(theirs)
        return _Statistics(
            sum(w * self._weight(word) for w, (word, _) in zip(worth, pairs, strict=True)),
            sum(map(self._weight, ours)),
            sum(w * self._weight(word) for w, (_, word) in zip(worth, pairs, strict=True)),
            sum(map(self._weight, theirs)),
            len(pairs),
            0 if flawless else alignment.chunks,
        )

    def score(self, counts: _Statistics) -> float:
        if not counts.matches:
            return 0.0
        _, alpha, beta, gamma, *_ = self._language
        precision = counts.hypothesis_matched / counts.hypothesis_length
        recall = counts.reference_matched / counts.reference_length
        f_mean = precision * recall / (alpha * precision + (1 - alpha) * recall)
        return float(100 * f_mean * (1 - gamma * (counts.chunks / counts.matches) ** beta))

    def _words(self, sentence: str) -> list[Word]:
        return [Word(text, self._stem(text)) for text in sentence.lower().split()]

    def _weight(self, word: Word) -> float:
        delta = self._language.delta
        return 1 - delta if word.text in self._function_words else delta


def _function_words(code: str, data: str | None) -> tuple[str, set[str]]:
    """The name of the list of function words, for the signature, and the words themselves."""
    if data:
        # Meteor 1.5 ships a list for each language, but reads the English one whatever `-l` says.
        file = Path(data, "english.words") if Path(data).is_dir() else Path(data)
        return file.name, {word for line in read_lines(file) for word in line.split()}
    words = stop_words(code)
    return "spacy" if words else "none", words
