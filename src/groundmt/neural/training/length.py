"""How many updates a training will make, judged from its text alone."""

import math

from groundmt.neural.settings import TrainingSettings

_SUBWORDS_PER_WORD, _BYTES_PER_SUBWORD = 1.3, 4
_FEW_SUBWORDS = 2000
"""A smaller vocabulary may spell words out."""


def rough_updates(targets: list[str], subwords: int, settings: TrainingSettings) -> int:
    """About how many updates all epochs over these translations make. It errs toward more."""
    text = " ".join(targets)
    spelled = len(text.encode()) / (1 if subwords < _FEW_SUBWORDS else _BYTES_PER_SUBWORD)
    length = 1 + max(spelled, _SUBWORDS_PER_WORD * len(text.split())) / len(targets)
    sentences = settings.batch_sentences or max(1, settings.batch_tokens // length)
    return settings.epochs * math.ceil(len(targets) / sentences)
