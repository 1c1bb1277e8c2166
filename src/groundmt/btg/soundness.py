"""Checks every index in a model's tables once, when they are opened.

Compiled code checks no bounds, and a forged model could carry a valid checksum.
"""

from collections.abc import Iterator

import numpy as np

from groundmt.btg.decoding.inputs import DecoderTables
from groundmt.btg.lm.automaton import NO_CONTEXT, LanguageModel
from groundmt.btg.lm.word_classes import WordClasses
from groundmt.btg.phrase_table import PHRASE_SCORES, PhraseTable
from groundmt.btg.settings import MAX_ORDER
from groundmt.corpus.encoding import UNKNOWN
from groundmt.runtime.kernels import Array

_LONGEST_PHRASE, _MOST_CLASSES = 100, 10_000


def require_sound(tables: DecoderTables, target_words: int) -> None:
    """Raise a ValueError if any index in the tables points outside them."""
    if not (
        all(_phrase_checks(tables.phrases, target_words))
        and all(_ngram_checks(tables.language_model, target_words))
        and all(_ngram_checks(tables.class_model, _MOST_CLASSES))
        and all(_class_checks(tables.word_classes))
        and _has_free_slot(tables.reordering.weights)
    ):
        raise ValueError("its tables do not fit together")


def _phrase_checks(table: PhraseTable, target_words: int) -> Iterator[bool]:
    options, slots = len(table.scores), table.sources
    yield _has_free_slot(slots)
    yield (table.scores.shape, table.offsets.shape) == ((options, PHRASE_SCORES), (options + 1,))
    yield table.words.dtype == np.int32 and table.offsets.dtype == np.int64
    yield table.words.ndim == 1 and _within(table.words, 0, target_words - 1)
    yield _within(table.offsets, 0, len(table.words))
    yield _within(np.diff(table.offsets), 1, table.longest_target)
    yield _within(np.array([table.longest_source, table.longest_target]), 1, _LONGEST_PHRASE)
    yield 1 <= table.most_options <= options and _within(slots["value"], 0, table.most_options)
    yield _within(slots["link"], 0, options) and _within(slots["link"] + slots["value"], 0, options)
    yield bool(np.isfinite(table.scores).all())


def _ngram_checks(model: LanguageModel, target_words: int) -> Iterator[bool]:
    shorter, lengths = model.contexts["shorter"], model.contexts["length"]
    yield _has_free_slot(model.edges) and model.contexts.ndim == 1
    yield 1 <= model.order <= MAX_ORDER and UNKNOWN < model.known_words <= target_words
    yield _within(model.edges["link"], 0, len(lengths) - 1)
    yield _within(shorter, 0, len(lengths) - 1) and _within(lengths, 0, model.order)
    # Backing off must end, at a state that knows every word.
    yield bool((lengths[shorter[1:]] < lengths[1:]).all())
    yield np.count_nonzero(model.edges["key"] >> 32 == NO_CONTEXT + 1) == model.known_words
    yield bool(np.isfinite(model.edges["value"]).all())


def _class_checks(table: WordClasses) -> Iterator[bool]:
    yield table.classes.ndim == 1 and table.classes.shape == table.log_probabilities.shape
    yield table.classes.dtype == np.int32 and len(table.classes) > UNKNOWN
    yield _within(table.classes, 0, _MOST_CLASSES)
    yield bool(np.isfinite(table.log_probabilities).all())


def _has_free_slot(slots: Array) -> bool:
    return slots.ndim == 1 and not slots["key"].all()


def _within(values: Array, low: int, high: int) -> bool:
    return bool(low <= values.min() and values.max() <= high)
