"""The decoder's features. A translation's score is their weighted sum (the slides' model, in logs).

The search and the k-best lists both take their values from `rule_features`. To add a feature,
name it in `FEATURES` and return its value there, in the same place.
"""

from typing import NamedTuple

from groundmt.btg.decoding.chart import COPY, INVERTED, PHRASE
from groundmt.btg.phrase_table import PhraseTable, words_of
from groundmt.corpus.encoding import END
from groundmt.runtime.kernels import Record, helper


class Feature(NamedTuple):
    """One term of the score. A system uses a feature only if its model card has a weight for it."""

    first_weight: float
    """Where tuning starts."""
    is_steady: bool = False
    """Whether its tuned weight varies so little that it can fix the scale of all weights."""


SLIDES_FEATURES = {
    "p_source_given_target": Feature(0.2, is_steady=True),
    "p_target_given_source": Feature(0.2, is_steady=True),
    "lexical_source_given_target": Feature(0.1, is_steady=True),
    "lexical_target_given_source": Feature(0.1, is_steady=True),
    "phrases": Feature(0.2),
    "words": Feature(0.9),
    "unknown_words": Feature(-0.7),
    "language_model": Feature(0.4, is_steady=True),
    "reordering": Feature(1.2),
}
CLASS_FEATURES = {
    "class_language_model": Feature(0.15, is_steady=True),
    "word_given_class": Feature(0.0),
}
FEATURES = {
    **SLIDES_FEATURES,
    **CLASS_FEATURES,
    # MaxEnt learns from word links, which invert more than is good for BLEU. These correct that.
    "inversions": Feature(0.0),
    "inverted_words": Feature(0.0),
    "inverted_reordering": Feature(0.0),
}


@helper
def rule_features(item: Record, table: PhraseTable) -> tuple[float, ...]:
    """What an item's own rule adds to each feature. A derivation sums these over its items."""
    p_source = p_target = lexical_source = lexical_target = phrases = words = unknown = 0.0
    if item.rule == PHRASE:
        p_source, p_target = table.scores[item.left, 0], table.scores[item.left, 1]
        lexical_source, lexical_target = table.scores[item.left, 2], table.scores[item.left, 3]
        phrases = 1.0
        for word in table.words[words_of(table, item.left)]:
            words += 0.0 if is_boundary(word) else 1.0
    elif item.rule == COPY:
        phrases = 1.0
        words = unknown = 0.0 if is_boundary(item.left) else 1.0
    of_phrase = p_source, p_target, lexical_source, lexical_target, phrases, words, unknown
    swaps = 1.0 if item.rule == INVERTED else 0.0
    of_classes = item.classes.gain, item.word_given_class
    of_inversion = swaps, swaps * item.width, swaps * item.reordering
    return (*of_phrase, item.words.gain, item.reordering, *of_classes, *of_inversion)


@helper
def is_boundary(word: int) -> bool:
    """Whether a word's id is that of <s> or </s>, which are not output and count as no words."""
    return word <= END
