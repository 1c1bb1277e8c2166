"""How long a training will be, judged from its text alone."""

import math

from groundmt.neural.settings import NetworkSettings, TrainingSettings
from groundmt.runtime.machine import Machine, TextSize

_SUBWORDS_PER_WORD, _BYTES_PER_SUBWORD = 1.3, 4
_FEW_SUBWORDS = 2000
"""A smaller vocabulary may spell words out."""
_SECONDS_PER_UPDATE, _SECONDS_PER_EPOCH, _SECONDS_PER_HYPOTHESIS_WORD = 0.04, 0.4, 3e-5
"""What is spent outside matrix products."""


def rough_updates(targets: list[str], subwords: int, settings: TrainingSettings) -> int:
    """About how many updates all epochs over these translations make. It errs toward more."""
    text = " ".join(targets)
    spelled = len(text.encode()) / (1 if subwords < _FEW_SUBWORDS else _BYTES_PER_SUBWORD)
    length = 1 + max(spelled, _SUBWORDS_PER_WORD * len(text.split())) / len(targets)
    sentences = settings.batch_sentences or max(1, settings.batch_tokens // length)
    return settings.epochs * math.ceil(len(targets) / sentences)


def training_seconds(
    text: TextSize, network: NetworkSettings, settings: TrainingSettings, machine: Machine
) -> float:
    """Roughly how long one core takes over all epochs. A backward pass costs two forward ones."""
    subwords = _SUBWORDS_PER_WORD * text.words
    updates = subwords / settings.batch_tokens
    if settings.batch_sentences:
        updates = text.sentences / settings.batch_sentences
    products = 3 * subwords * _operations_per_subword(network, text) / machine.flops
    rest = machine.slowness * (_SECONDS_PER_EPOCH + updates * _SECONDS_PER_UPDATE)
    return settings.epochs * (products + rest)


def search_seconds(text: TextSize, network: NetworkSettings, beam: int, machine: Machine) -> float:
    """Roughly how long one core takes to translate a text."""
    product = _operations_per_subword(network, text) / machine.flops
    step = product + machine.slowness * _SECONDS_PER_HYPOTHESIS_WORD
    return beam * _SUBWORDS_PER_WORD * text.words * step


def _operations_per_subword(network: NetworkSettings, text: TextSize) -> float:
    """Those of a forward pass: a product and a sum for each weight that is used."""
    width = network.hidden
    weights = 18 * width**2
    if network.backbone == "transformer":
        weights = network.layers * (12 * width**2 + 4 * width * network.feed_forward)
    vocabulary = min(network.subwords, 40 * math.sqrt(text.words))  # Heaps's law.
    return 2 * (weights + vocabulary * network.embedding)
