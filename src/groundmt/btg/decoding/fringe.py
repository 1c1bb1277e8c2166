"""What an n-gram model must remember of a block's translation, to score it beside its neighbours.

An item has two fringes: one of its words, and one of their classes.
"""

import numpy as np

from groundmt.btg.hashing import extend_key
from groundmt.btg.lm.automaton import NO_CONTEXT, LanguageModel, advance
from groundmt.btg.settings import MAX_ORDER
from groundmt.corpus.encoding import BEGIN, END
from groundmt.runtime.kernels import Record, helper

FRINGE = np.dtype(
    [
        # What the item's own rule adds to the model's log probability.
        ("gain", np.float64),
        ("state", np.int32),
        ("last_word", np.int32),
        # The first few words were scored without their full context, and are scored again when
        # they get one.
        ("opening", np.int32),
        ("opening_words", np.int32, (MAX_ORDER - 1,)),
        ("opening_scores", np.float32, (MAX_ORDER - 1,)),
    ],
    align=True,
)


@helper
def clear(fringe: Record) -> None:
    """Reset `fringe` to that of an empty translation."""
    fringe.gain, fringe.state, fringe.opening = 0.0, NO_CONTEXT, 0


@helper
def add_word(fringe: Record, model: LanguageModel, word: int) -> None:
    """Score one more word at the end."""
    score, fringe.state = advance(model, fringe.state, word)
    _extend_opening(fringe, model, word, score)
    fringe.last_word = word
    fringe.gain += score


@helper
def join(fringe: Record, model: LanguageModel, first: Record, second: Record) -> None:
    """Set `fringe` to that of the translation `first` followed by `second`."""
    fringe.opening, fringe.state = first.opening, first.state
    for place in range(first.opening):
        fringe.opening_words[place] = first.opening_words[place]
        fringe.opening_scores[place] = first.opening_scores[place]
    _append(fringe, model, second)


@helper
def close(fringe: Record, model: LanguageModel, whole: Record) -> None:
    """Score <s> and </s> around the translation of a `whole` sentence."""
    fringe.opening, fringe.state = 0, advance(model, NO_CONTEXT, BEGIN)[1]
    _append(fringe, model, whole)
    fringe.gain += advance(model, fringe.state, END)[0]


@helper
def extend_signature(mixed: int, fringe: Record) -> int:
    """Add to a hash all that later merges will read of the fringe."""
    mixed = extend_key(extend_key(mixed, fringe.state), fringe.last_word)
    # Nothing can come before <s>, so the words after it have their final scores.
    for place in range(1 if fringe.opening_words[0] == BEGIN else fringe.opening):
        mixed = extend_key(mixed, fringe.opening_words[place])
    return mixed


@helper
def _extend_opening(fringe: Record, model: LanguageModel, word: int, score: float) -> None:
    # MaxEnt reads the first word even where the language model has no use for it.
    if fringe.opening < max(1, model.order - 1):
        fringe.opening_words[fringe.opening], fringe.opening_scores[fringe.opening] = word, score
        fringe.opening += 1


@helper
def _append(fringe: Record, model: LanguageModel, second: Record) -> None:
    """Append `second` to the fringe, and rescore its first words in their new context."""
    fringe.gain, fringe.last_word = 0.0, second.last_word
    for place in range(second.opening):
        word, score = second.opening_words[place], float(second.opening_scores[place])
        # Once the context lies wholly inside `second`, the remaining scores do not change.
        if model.contexts[fringe.state].length > place:
            fringe.gain -= score
            score, fringe.state = advance(model, fringe.state, word)
            fringe.gain += score
        else:
            fringe.state = NO_CONTEXT
        _extend_opening(fringe, model, word, score)
    if model.contexts[fringe.state].length <= second.opening:
        fringe.state = second.state
