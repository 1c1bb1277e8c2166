"""Translates lines as people write them, with a system that knows only its training sentences."""

from collections import Counter
from collections.abc import Sequence
from functools import partial, reduce
from heapq import nlargest
from itertools import islice, product
from typing import Any

from groundmt.corpus.lines.protection import Protector
from groundmt.corpus.lines.restoring import ProtectedSentence
from groundmt.corpus.lines.sentences import SourceSentences, split_sentences
from groundmt.corpus.text.processor import TextProcessor
from groundmt.corpus.text.raw import JOINER
from groundmt.corpus.text.tokens import SPACE
from groundmt.corpus.translation import Translation, distinct
from groundmt.systems.opened import NBestLists, Scenes, Tokens, TranslationSystem

_COPIED = Translation([], 0.0, {})
"""A sentence with nothing to translate costs nothing."""


class WholeLines:
    """A system of any kind, which is given each sentence of a line alone and in ordinary case.

    Text that is not raw goes through as it is, and so does that of a model with no habits.
    """

    def __init__(self, system: TranslationSystem, protect: bool = True) -> None:
        self.system, habits = system, system.card.habits
        self._sentences = SourceSentences(system.card)
        self._target = TextProcessor.of(system.card, "target").truecaser
        self._protector = (
            Protector(habits, system.copies_unknown_words) if habits and protect else None
        )

    def translate(
        self, lines: list[Tokens], scenes: Scenes | None = None, nbest: int = 1
    ) -> NBestLists:
        """Up to `nbest` distinct translations of each line. Its sentences' scores are summed."""
        prepared = list(map(self._prepared, lines))
        given = [[] if each.is_all_copied else each.given for line in prepared for each in line]
        found = self.system.translate(given, _for_each_sentence(scenes, prepared), nbest)
        for number, line in enumerate(prepared):
            scene = scenes[number : number + 1] if scenes else []
            lists = [self._restored(sentence, scene, next(found)) for sentence in line]
            yield reduce(partial(self._best_of_both, nbest), lists)

    def force(
        self, lines: list[Tokens], scenes: Scenes, targets: list[Tokens]
    ) -> list[Translation]:
        """Score a translation of each line, as `translate` would have."""
        paired = list(map(self._paired_off, lines, targets))
        sentences = [sentence for line in paired for sentence, _ in line]
        parts = [part for line in paired for _, part in line]
        found = self.system.force(
            [sentence.given for sentence in sentences],
            _for_each_sentence(scenes, paired),
            list(map(ProtectedSentence.hidden, sentences, parts)),
        )
        scored = (
            _COPIED if sentence.is_all_copied and part == sentence.source else translation
            for sentence, part, translation in zip(sentences, parts, found, strict=True)
        )
        totals = [reduce(self._joined, islice(scored, len(line))) for line in paired]
        return [total._replace(tokens=own) for total, own in zip(totals, targets, strict=True)]

    def trace(self, line: Tokens) -> str:
        """How each of its sentences was derived."""
        return " ".join(map(self.system.trace, self._sentences.of(line)))

    def _prepared(self, line: Tokens) -> list[ProtectedSentence]:
        return list(map(self._protected, self._sentences.of(line)))

    def _paired_off(self, line: Tokens, target: Tokens) -> list[tuple[ProtectedSentence, Tokens]]:
        """Each sentence with its part of a translation or, if their numbers differ, both whole."""
        prepared, parts = self._prepared(line), [target]
        if len(prepared) > 1:
            capitalized = self._target.casing.capitalized
            first, *others = split_sentences(target, self._sentences.abbreviations, capitalized)
            parts = [first, *map(self._target.truecased, others)]
        if len(parts) == len(prepared):
            return list(zip(prepared, parts, strict=True))
        return [(self._protected([token for each in prepared for token in each.source]), target)]

    def _protected(self, sentence: Tokens) -> ProtectedSentence:
        if self._protector:
            return self._protector.protect(sentence)
        return ProtectedSentence(sentence, sentence, [])

    def _restored(
        self, sentence: ProtectedSentence, scene: Scenes, found: list[Translation]
    ) -> list[Translation]:
        """The system's translations with their spans. One that needed mending is scored again."""
        if not sentence.spans:
            return found
        if sentence.is_all_copied:
            return [_COPIED._replace(tokens=sentence.source)]
        restored = []
        for translation in found:
            tokens = sentence.restored(translation.tokens)
            if self.system.can_force and (hidden := sentence.hidden(tokens)) != translation.tokens:
                (translation,) = self.system.force([sentence.given], scene, [hidden])
            restored.append(translation._replace(tokens=tokens))
        return distinct(sorted(restored, key=lambda each: -each.score))

    def _best_of_both(
        self, nbest: int, first: list[Translation], second: list[Translation]
    ) -> list[Translation]:
        best = nlargest(nbest, product(first, second), key=lambda two: two[0].score + two[1].score)
        return distinct(self._joined(*two) for two in best)

    def _joined(self, first: Translation, second: Translation) -> Translation:
        """One sentence's translation after another's. In Thai, a space ends a sentence."""
        left, right = " ".join(first.tokens), " ".join(self._target.capitalized(second.tokens))
        features = Counter(first.features)
        features.update(second.features)
        space = SPACE if self._target.language.segmenter == "icu" else ""
        tokens = f"{left.removesuffix(JOINER)} {space} {right.removeprefix(JOINER)}".split()
        return Translation(tokens, first.score + second.score, dict(features))


def _for_each_sentence(scenes: Scenes | None, lines: Sequence[list[Any]]) -> Scenes:
    return [scene for scene, line in zip(scenes or (), lines, strict=False) for _ in line]
