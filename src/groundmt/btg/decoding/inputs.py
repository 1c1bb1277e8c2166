"""What the decoder is given: the model's tables, one sentence, and the limits of the search."""

from typing import NamedTuple

from groundmt.btg.lm.automaton import LanguageModel
from groundmt.btg.lm.word_classes import WordClasses
from groundmt.btg.maxent import ReorderingModel
from groundmt.btg.phrase_table import PhraseTable
from groundmt.runtime.kernels import Array


class DecoderTables(NamedTuple):
    """The trained models."""

    phrases: PhraseTable
    language_model: LanguageModel
    reordering: ReorderingModel
    word_classes: WordClasses
    class_model: LanguageModel


class ChartInput(NamedTuple):
    """A source sentence as arrays, with what the restrictions need to know of it."""

    words: Array
    """Source ids, boundaries included."""
    copies: Array
    """The target id that each word has if it is copied through."""
    fixed_before: Array
    """How many words before each position may not move: boundaries, and perhaps punctuation."""
    boundaries: bool


class SearchLimits(NamedTuple):
    """The grammar's restrictions and the pruning, as plain numbers for compiled code."""

    window: int
    """Only spans narrower than this are inverted."""
    linear: bool
    """Whether a span that cannot be inverted is merged only if it starts the sentence."""
    beam: int
    pop_limit: int
    threshold: float
