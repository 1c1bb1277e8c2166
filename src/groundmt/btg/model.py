"""A phrase-based system and its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple, Self

import numpy as np

from groundmt.btg.decoding.chart import Chart
from groundmt.btg.decoding.cky import parse
from groundmt.btg.decoding.inputs import ChartInput, DecoderTables, SearchLimits
from groundmt.btg.decoding.kbest import KBest, best_translations
from groundmt.btg.decoding.trace import Leaf, best_derivation
from groundmt.btg.features import CLASS_FEATURES, FEATURES
from groundmt.btg.settings import GrammarSettings, PruningSettings
from groundmt.btg.storage import open_tables, share_tables
from groundmt.corpus.encoding import BEGIN, END, RESERVED, UNKNOWN, Vocabulary, offsets_of
from groundmt.corpus.text.tokens import is_punctuation
from groundmt.corpus.translation import Translation
from groundmt.runtime.kernels import Array
from groundmt.storage import model_folder

_UNLIMITED = 2**30


class BtgCard(model_folder.ModelCard):
    """What `model.json` holds for a phrase-based system."""

    kind: Literal["btg"] = "btg"
    grammar: GrammarSettings
    weights: dict[str, float]
    """The weight of each feature that the system uses."""

    @property
    def has_classes(self) -> bool:
        """Whether the system uses the class-based language model."""
        return not self.weights.keys().isdisjoint(CLASS_FEATURES)


class PreparedSentence(NamedTuple):
    """A sentence ready for the decoder."""

    tokens: Sequence[str]
    """The source tokens, with <s> and </s> if the grammar has boundary tags."""
    sentence: ChartInput
    new_words: dict[str, int]
    """Temporary target ids for the source words that the target vocabulary lacks."""


@dataclass
class BtgModel:
    """The decoder's tables, with one system's grammar and weights."""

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
        """Open a model folder. A given `card` replaces the folder's own."""
        card = card or BtgCard.read(folder)
        with model_folder.reading(folder):
            if card.weights.keys() - FEATURES.keys():
                raise ValueError("its weights are not those of the decoder's features")
            return cls(card, folder, *open_tables(folder, card.has_classes))

    def save(self, folder: Path, copies: model_folder.Copies | None = None) -> None:
        """Write a model folder, which shares its large tables with the one that was opened."""
        with self.card.writing(folder, copies) as new:
            share_tables(self.folder, new, self.card.has_classes)

    @cached_property
    def weights(self) -> Array:
        """The weights of the system's features, in the order of its card."""
        return np.array(list(self.card.weights.values()))

    def prepare(self, tokens: Sequence[str]) -> PreparedSentence:
        """Turn tokens into the decoder's arrays, and add the boundaries if the grammar has them."""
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
        """The k best translations of a sentence that is not empty, as word ids."""
        chart = self._parse(prepared, weights, pruning)
        found = best_translations(chart, self.tables.phrases, k)
        return found._replace(features=found.features[:, self._columns])

    def translate(
        self, tokens: Sequence[str], pruning: PruningSettings, nbest: int
    ) -> list[Translation]:
        """The `nbest` best translations of a sentence, as words, the best first."""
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
        of_all_features = np.zeros(len(FEATURES))
        of_all_features[self._columns] = weights
        return parse(self.tables, of_all_features, prepared.sentence, limits)

    def _translations(self, prepared: PreparedSentence, found: KBest) -> list[Translation]:
        known, new = self._spellings, list(prepared.new_words)
        ids = found.words.values.tolist()
        words = [known[id] if id < len(known) else new[id - len(known)] for id in ids]
        return [
            Translation(
                words[start:end], score, dict(zip(self.card.weights, features, strict=True))
            )
            for (start, end), score, features in zip(
                pairwise(found.words.offsets),
                found.scores.tolist(),
                found.features.tolist(),
                strict=True,
            )
        ]

    @cached_property
    def _columns(self) -> Array:
        """The places of the system's features among the decoder's."""
        return np.array([list(FEATURES).index(name) for name in self.card.weights], np.int64)

    @cached_property
    def _spellings(self) -> list[str]:
        return list(self.target_words.ids)
