"""Artifacts of trained systems: learning curves, translations, attention and scores."""

from collections.abc import Iterable
from typing import Annotated, NamedTuple

import pyarrow as pa

from groundmt.storage.artifact import Artifact, Box


class Epoch(NamedTuple):
    """A point of a learning curve. Updates count from the start, and CPU seconds do not."""

    epoch: int
    updates: int
    rate: float
    loss: float
    val_bleu: float
    seconds: float
    val_loss: float | None = None
    """The cross-entropy of a target subword, with no smoothing or further term."""
    relevant_harm: float | None = None
    """Under L_m, the mean L_r - L_o of the training sentences that had such an object to mask."""
    irrelevant_harm: float | None = None
    """Under L_m, the mean L_ir - L_o of the sentences that had an irrelevant object to mask."""


CURVE = Artifact("curve", Epoch, format=2)
_TITLES = {"loss": "Training loss", "val_loss": "Loss on val", "val_bleu": "BLEU on val (greedy)"}
_TITLES_OF_MASKING = {
    "relevant_harm": "Masking a relevant object: L_r - L_o",
    "irrelevant_harm": "Masking another: L_ir - L_o",
}


def curve_titles(epochs: Iterable[Epoch]) -> dict[str, str]:
    """The columns that are plotted, with their titles. Only L_m has the last two."""
    masks = any((epoch.relevant_harm, epoch.irrelevant_harm) != (None, None) for epoch in epochs)
    return _TITLES | (_TITLES_OF_MASKING if masks else {})


class Output(NamedTuple):
    """A system's translation of one sentence."""

    id: str
    shuffle: int
    """0 for the sentence's own picture; otherwise which shuffle of the pictures it was given."""
    text: str
    score: Annotated[float, pa.float64()]


OUTPUTS = Artifact("outputs", Output)


class AttentionRow(NamedTuple):
    """The objects that a model saw with a sentence, and each source word's weight on each."""

    id: str
    labels: list[str]
    boxes: list[Box]
    weights: list[list[float]]


ATTENTION = Artifact("attention", AttentionRow)


class Contrast(NamedTuple):
    """A model's perplexity of the two translations of a contrastive set's line."""

    id: str
    correct: Annotated[float, pa.float64()]
    incorrect: Annotated[float, pa.float64()]


CONTRASTS = Artifact("contrasts", Contrast)


class SeenSentence(NamedTuple):
    """Whether a scored sentence, or its reference, was trained or tuned on."""

    id: str
    words: int
    """The words of its reference, by which the seen share of a set is measured."""
    seen: bool


SEEN = Artifact("seen", SeenSentence)


class Score(NamedTuple):
    """One metric's value for one system, seed and set."""

    target: str
    system: str
    set: str
    """The set's name. With too many seen sentences, it ends in ", unseen" or ", whole"."""
    metric: str
    seed: int
    value: Annotated[float, pa.float64()]
    """NaN if it was not computed. The signature then says why."""
    signature: str
    statistics: list[list[int]]
    """For each sentence. BLEU: n-gram matches, n-gram totals, the reference length. Recovery: words
    found and wanted. Meteor: the score times 10,000. Awareness and shuffled BLEU: Meteor's or
    BLEU's with the right picture, and then each shuffle's. Contrastive: 1 if right, and 1.
    A user's own: its whole part, its billionths, and 1.
    """


SCORES = Artifact("scores", Score)
UNSEEN, WHOLE = ", unseen", ", whole"
FEW_OUTPUTS = 3
"""A score's metadata has a `collapse` if most sources get one of only so many outputs."""


class WindowShare(NamedTuple):
    """How many of the training inversions one swapping window allows."""

    window: int
    share: float
    """The percentage of training inversions that the window allows."""
    share_with_punctuation_rule: float


WINDOW_SHARES = Artifact("window_shares", WindowShare)
