"""Builds and scores the item of each rule: lexical, merging, and closing the sentence."""

from groundmt.btg.decoding import fringe
from groundmt.btg.decoding.chart import COPY, GOAL, INVERTED, NONE, PHRASE
from groundmt.btg.decoding.inputs import DecoderTables
from groundmt.btg.features import rule_features
from groundmt.btg.lm.word_classes import class_of
from groundmt.btg.maxent import TARGETS, Ends, log_probability, pair_odds
from groundmt.btg.phrase_table import words_of
from groundmt.runtime.kernels import Array, Record, helper


@helper
def apply_phrase(
    item: Record, tables: DecoderTables, weights: Array, option: int, width: int
) -> None:
    """Make `item` the translation of a span by one option of the phrase table (A → x/y)."""
    _begin(item, PHRASE, option, width)
    for word in tables.phrases.words[words_of(tables.phrases, option)]:
        _add_word(item, tables, word)
    _score(item, tables, weights, 0.0)


@helper
def apply_copy(item: Record, tables: DecoderTables, weights: Array, word: int) -> None:
    """Make `item` the copy of a word that has no translation."""
    _begin(item, COPY, word, 1)
    _add_word(item, tables, word)
    _score(item, tables, weights, 0.0)


@helper
def apply_merge(
    item: Record,
    tables: DecoderTables,
    weights: Array,
    left: Record,
    right: Record,
    source_odds: float,
) -> None:
    """Make `item` the merge of two neighbours: A → [A1, A2] or A → ⟨A1, A2⟩, as `item.rule` says.

    `source_odds` is what the two source spans together add to the log odds of an inversion.
    """
    inverted = item.rule == INVERTED
    odds = source_odds + left.as_left + right.as_right
    odds += pair_odds(tables.reordering, TARGETS, target_ends(left), target_ends(right))
    item.reordering, item.word_given_class = log_probability(odds, inverted), 0.0
    item.width = left.width + right.width
    first, second = (right, left) if inverted else (left, right)
    fringe.join(item.words, tables.language_model, first.words, second.words)
    fringe.join(item.classes, tables.class_model, first.classes, second.classes)
    _score(item, tables, weights, left.score + right.score)


@helper
def apply_goal(
    item: Record, tables: DecoderTables, weights: Array, whole: Record, boundaries: bool
) -> None:
    """Make `item` the finished translation, by scoring <s> and </s> around `whole`.

    With `boundaries`, the translation already holds both, so nothing is added.
    """
    _begin(item, GOAL, NONE, whole.width)
    if not boundaries:
        fringe.close(item.words, tables.language_model, whole.words)
        fringe.close(item.classes, tables.class_model, whole.classes)
    _score(item, tables, weights, whole.score)


@helper
def target_ends(item: Record) -> Ends:
    """The first and the last word of an item's translation, which MaxEnt reads."""
    return int(item.words.opening_words[0]), int(item.words.last_word)


@helper
def signature(item: Record) -> int:
    """A 64-bit hash of all that the language models and MaxEnt will read of the item."""
    return fringe.extend_signature(fringe.extend_signature(0, item.words), item.classes)


@helper
def _begin(item: Record, rule: int, left: int, width: int) -> None:
    item.rule, item.left, item.right, item.width = rule, left, NONE, width
    item.reordering, item.word_given_class = 0.0, 0.0
    fringe.clear(item.words)
    fringe.clear(item.classes)


@helper
def _add_word(item: Record, tables: DecoderTables, word: int) -> None:
    word_class, in_class = class_of(tables.word_classes, word)
    fringe.add_word(item.words, tables.language_model, word)
    fringe.add_word(item.classes, tables.class_model, word_class)
    item.word_given_class += in_class


@helper
def _score(item: Record, tables: DecoderTables, weights: Array, of_children: float) -> None:
    """Set an item's score to its children's scores plus its own rule's weighted features."""
    score, values = of_children, rule_features(item, tables.phrases)
    for feature in range(len(values)):
        if values[feature]:  # Most are 0 in a merge, where the compiler can then leave them out.
            score += weights[feature] * values[feature]
    item.score = score
