"""Builds and scores the item of each rule: lexical, merging, and closing the sentence."""

from groundmt.btg.decoding.chart import COPY, GOAL, INVERTED, NONE, PHRASE
from groundmt.btg.decoding.inputs import DecoderTables
from groundmt.btg.features import rule_features
from groundmt.btg.hashing import MIXER, extend_key
from groundmt.btg.lm.automaton import NO_CONTEXT, LanguageModel, advance
from groundmt.btg.maxent import TARGETS, Ends, log_probability, pair_odds
from groundmt.btg.phrase_table import words_of
from groundmt.corpus.encoding import BEGIN, END
from groundmt.runtime.kernels import Array, Record, helper


@helper
def apply_phrase(item: Record, tables: DecoderTables, weights: Array, option: int) -> None:
    """Make `item` the translation of a span by one option of the phrase table (A → x/y)."""
    _begin(item, PHRASE, option)
    for word in tables.phrases.words[words_of(tables.phrases, option)]:
        _add_word(item, tables.language_model, word)
    _score(item, tables, weights, 0.0)


@helper
def apply_copy(item: Record, tables: DecoderTables, weights: Array, word: int) -> None:
    """Make `item` the copy of a word that has no translation."""
    _begin(item, COPY, word)
    _add_word(item, tables.language_model, word)
    _score(item, tables, weights, 0.0)


@helper
def _score(item: Record, tables: DecoderTables, weights: Array, of_children: float) -> None:
    """Set an item's score: that of its children, plus its own weighted features."""
    score, values = of_children, rule_features(item, tables.phrases)
    for feature in range(len(values)):
        if values[feature]:  # Most are 0 in a merge, where the compiler can then leave them out.
            score += weights[feature] * values[feature]
    item.score = score


@helper
def _begin(item: Record, rule: int, left: int) -> None:
    item.rule, item.left, item.right = rule, left, NONE
    item.language_model, item.reordering = 0.0, 0.0
    item.state, item.opening = NO_CONTEXT, 0


@helper
def _add_word(item: Record, model: LanguageModel, word: int) -> None:
    score, item.state = advance(model, item.state, word)
    _extend_opening(item, model, word, score)
    item.last_word = word
    item.language_model += score


@helper
def _extend_opening(item: Record, model: LanguageModel, word: int, score: float) -> None:
    # MaxEnt reads the first word even where the language model has no use for it.
    if item.opening < max(1, model.order - 1):
        item.opening_words[item.opening], item.opening_scores[item.opening] = word, score
        item.opening += 1


@helper
def target_ends(item: Record) -> Ends:
    """The first and the last word of an item's translation, which MaxEnt reads."""
    return int(item.opening_words[0]), int(item.last_word)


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

    `source_odds` is what the two source spans together add to the odds of an inversion.
    """
    inverted = item.rule == INVERTED
    odds = source_odds + left.as_left + right.as_right
    odds += pair_odds(tables.reordering, TARGETS, target_ends(left), target_ends(right))
    item.reordering = log_probability(odds, inverted)
    first, second = (right, left) if inverted else (left, right)
    item.opening, item.state = first.opening, first.state
    for place in range(first.opening):
        item.opening_words[place] = first.opening_words[place]
        item.opening_scores[place] = first.opening_scores[place]
    _append(item, tables.language_model, second)
    _score(item, tables, weights, left.score + right.score)


@helper
def _append(item: Record, model: LanguageModel, second: Record) -> None:
    """Go on from the item's state through `second`, and note how its opening's scores change."""
    item.language_model, item.last_word = 0.0, second.last_word
    for place in range(second.opening):
        word, score = second.opening_words[place], float(second.opening_scores[place])
        # Once the context lies inside `second`, all that follows is as it was.
        if model.contexts[item.state].length > place:
            item.language_model -= score
            score, item.state = advance(model, item.state, word)
            item.language_model += score
        else:
            item.state = NO_CONTEXT
        _extend_opening(item, model, word, score)
    if model.contexts[item.state].length <= second.opening:
        item.state = second.state


@helper
def apply_goal(
    item: Record, tables: DecoderTables, weights: Array, whole: Record, boundaries: bool
) -> None:
    """Make `item` the finished translation, by scoring <s> and </s> around `whole`.

    With boundaries, the translation holds those two already.
    """
    item.rule, item.right, item.language_model, item.reordering = GOAL, NONE, 0.0, 0.0
    if not boundaries:
        model = tables.language_model
        item.opening, item.state = 0, advance(model, NO_CONTEXT, BEGIN)[1]
        _append(item, model, whole)
        item.language_model += advance(model, item.state, END)[0]
    _score(item, tables, weights, whole.score)


@helper
def signature(item: Record) -> int:
    """A 64-bit hash of all that the language model and MaxEnt will read of the item."""
    mixed: int = ((item.state << 32) | item.last_word) * MIXER
    # Nothing can come before <s>, so the words after it have their final scores.
    for place in range(1 if item.opening_words[0] == BEGIN else item.opening):
        mixed = extend_key(mixed, item.opening_words[place])
    return mixed
