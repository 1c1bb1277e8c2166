"""The n-gram model as the decoder reads it: an automaton whose states are contexts.

A state is the longest suffix of the words so far on which the next word's probability can depend.
Scores are natural logs. <s> costs nothing, and is a context like any other.
"""

import math
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from groundmt.btg.hashing import empty_table, slot_of
from groundmt.corpus.encoding import BEGIN, RESERVED, UNKNOWN, Ragged, Vocabulary
from groundmt.runtime.kernels import Array, helper, kernel
from groundmt.storage.schemas.phrase_based import NGRAMS

NO_CONTEXT = 0
CONTEXT = np.dtype([("backoff", np.float32), ("shorter", np.int32), ("length", np.int32)])


class LanguageModel(NamedTuple):
    """The states of the automaton, and the edges between them."""

    edges: Array
    """A hash table from (state, word) to the word's score and the next state."""
    contexts: Array
    order: int
    known_words: int
    """Higher ids are scored as <unk>."""

    @classmethod
    def read(cls, path: Path, vocabulary: Vocabulary) -> Self:
        """Build the automaton from `NGRAMS`. Pass a new vocabulary, so these words come first."""
        ngrams = Ragged.joined([vocabulary.encode_column(part[0]) for part in NGRAMS.batches(path)])
        logs = NGRAMS.table(path, ["log10_probability", "log10_backoff"])
        scores, backoffs = (column.to_numpy() * math.log(10) for column in logs.columns)
        contexts = np.zeros(len(scores) + 1, CONTEXT)
        contexts["backoff"][1:], contexts["length"][1:] = backoffs, ngrams.lengths()
        order = int(contexts["length"].max())
        model = cls(empty_table(len(scores)), contexts, order, len(vocabulary))
        _build(model, ngrams, scores)
        # No edge leads to the longest n-grams, which come last.
        return model._replace(contexts=contexts[: np.searchsorted(contexts["length"], order)])

    @classmethod
    def none(cls) -> Self:
        """The model in which no word costs anything."""
        words = len(RESERVED)
        model = cls(empty_table(words), np.zeros(1, CONTEXT), 1, words)
        _add_free_words(model)
        return model


@helper
def _edge_key(state: int, word: int) -> int:
    return ((state + 1) << 32) | word


@helper
def advance(model: LanguageModel, state: int, word: int) -> tuple[float, int]:
    """The word's score after the state, and the next state."""
    word = word if word < model.known_words else UNKNOWN
    backoff = 0.0
    while True:
        edge = slot_of(model.edges, _edge_key(state, word))
        if edge.key:
            return backoff + edge.value, int(edge.link)
        backoff += model.contexts[state].backoff
        state = model.contexts[state].shorter


@kernel
def _add_free_words(model: LanguageModel) -> None:
    for word in range(model.known_words):
        key = _edge_key(NO_CONTEXT, word)
        slot_of(model.edges, key).key = key


@kernel
def _build(model: LanguageModel, ngrams: Ragged, scores: Array) -> None:
    """Add n-gram `n` as state `n + 1`. The n-grams must be sorted by length, the shorter first."""
    matters = np.zeros(len(model.contexts), np.bool_)
    matters[NO_CONTEXT] = True
    for row in range(len(scores)):
        words = ngrams.values[ngrams.offsets[row] : ngrams.offsets[row + 1]]
        context, word = NO_CONTEXT, words[-1]
        for earlier in words[:-1]:
            context = slot_of(model.edges, _edge_key(context, earlier)).link
        if context != NO_CONTEXT:
            _, shorter = advance(model, model.contexts[context].shorter, word)
            model.contexts[row + 1].shorter = shorter
        edge = slot_of(model.edges, _edge_key(context, word))
        edge.key, edge.link = _edge_key(context, word), row + 1
        edge.value = 0.0 if word == BEGIN else scores[row]
        matters[context] = True
        matters[row + 1] = len(words) < model.order and model.contexts[row + 1].backoff != 0

    # Shorter states let more hypotheses recombine.
    for edge in model.edges:
        while not matters[edge.link]:
            edge.link = model.contexts[edge.link].shorter
