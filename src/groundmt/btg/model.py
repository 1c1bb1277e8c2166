"""A phrase-based system and its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple, Self

import numpy as np

from groundmt.btg.decoding.chart import Chart, ChartInput, DecoderTables, SearchLimits
from groundmt.btg.decoding.cky import parse
from groundmt.btg.decoding.kbest import KBest, best_translations
from groundmt.btg.decoding.trace import Leaf, best_derivation
from groundmt.btg.features import FEATURES
from groundmt.btg.settings import GrammarSettings, PruningSettings
from groundmt.btg.storage import open_tables, share_tables
from groundmt.corpus.encoding import BEGIN, END, RESERVED, UNKNOWN, Vocabulary, offsets_of
from groundmt.corpus.text.tokens import is_punctuation
from groundmt.corpus.translation import Translation
from groundmt.runtime.kernels import Array
from groundmt.storage import model_folder

_UNLIMITED = 2**30


class BtgCard(model_folder.ModelCard):
    kind: Literal["btg"] = "btg"
    grammar: GrammarSettings
    weights: dict[str, float]


class PreparedSentence(NamedTuple):
    """A sentence ready for the decoder."""

    tokens: Sequence[str]
    """With the boundaries, if the grammar has them."""
    sentence: ChartInput
    new_words: dict[str, int]
    """The target ids lent to source words that the target vocabulary lacks."""


@dataclass
class BtgModel:
    card: BtgCard
    folder: Path
    tables: DecoderTables
    source_words: Vocabulary
    target_words: Vocabulary

    def __post_init__(self) -> None:
        if self.card.grammar.reordering == "flat":
            self.tables = self.tables._replace(reordering=self.tables.reordering.flat())

    @classmethod
    def load(cls, folder: Path, card: BtgCard | None = None) -> Self:
        """With a `card` of its own, the system takes only the tables from the folder."""
        card = card or BtgCard.read(folder)
        with model_folder.reading(folder):
            if card.weights.keys() - FEATURES.keys():
                raise ValueError("its weights are not those of the decoder's features")
            return cls(card, folder, *open_tables(folder))

    def save(self, folder: Path, copies: model_folder.Copies | None = None) -> None:
        with self.card.writing(folder, copies) as new:
            share_tables(self.folder, new)

    @cached_property
    def weights(self) -> Array:
        return np.array([self.card.weights.get(name, 0.0) for name in FEATURES])

    def prepare(self, tokens: Sequence[str]) -> PreparedSentence:
        grammar, known = self.card.grammar, self.target_words.ids
        unseen = dict.fromkeys(token for token in tokens if token not in known)
        new_words = {token: id for id, token in enumerate(unseen, len(known))}
        if grammar.boundary_tags:
            tokens = [RESERVED[BEGIN], *tokens, RESERVED[END]]
        fixed = [t in RESERVED or (grammar.punctuation_rule and is_punctuation(t)) for t in tokens]
        sentence = ChartInput(
            np.array([self.source_words.ids.get(token, UNKNOWN) for token in tokens], np.int32),
            np.array([new_words.get(token) or known[token] for token in tokens], np.int32),
            offsets_of(fixed),
            grammar.boundary_tags,
        )
        return PreparedSentence(tokens, sentence, new_words)

    def decode(
        self, prepared: PreparedSentence, weights: Array, pruning: PruningSettings, k: int
    ) -> KBest:
        """The sentence may not be empty."""
        chart = self._parse(prepared, weights, pruning)
        return best_translations(chart, self.tables.phrases, k)

    def translate(
        self, tokens: Sequence[str], pruning: PruningSettings, nbest: int
    ) -> list[Translation]:
        """The best first."""
        prepared = self.prepare(tokens)
        return self._translations(prepared, self.decode(prepared, self.weights, pruning, nbest))

    def derive(self, tokens: Sequence[str], pruning: PruningSettings) -> list[str | Leaf]:
        """The brackets and leaves of the best translation's tree."""
        if not tokens:
            return []
        prepared = self.prepare(tokens)
        chart = self._parse(prepared, self.weights, pruning)
        return list(best_derivation(chart, self.tables.phrases, prepared.tokens, self._spellings))

    def _parse(self, prepared: PreparedSentence, weights: Array, pruning: PruningSettings) -> Chart:
        grammar = self.card.grammar
        window, linear = grammar.window or _UNLIMITED, grammar.chart == "linear"
        limits = SearchLimits(window, linear, pruning.beam, pruning.pop_limit, pruning.threshold)
        return parse(self.tables, weights, prepared.sentence, limits)

    def _translations(self, prepared: PreparedSentence, found: KBest) -> list[Translation]:
        known, new = self._spellings, list(prepared.new_words)
        words = [
            known[id] if id < len(known) else new[id - len(known)]
            for id in found.words.values.tolist()
        ]
        return [
            Translation(words[start:end], score, dict(zip(FEATURES, features, strict=True)))
            for (start, end), score, features in zip(
                pairwise(found.words.offsets),
                found.scores.tolist(),
                found.features.tolist(),
                strict=True,
            )
        ]

    @cached_property
    def _spellings(self) -> list[str]:
        return list(self.target_words.ids)
