"""Log probabilities of many translations of one sentence.

A k-best list repeats itself, so it is scored as a prefix tree: each distinct prefix takes one step.
"""

from collections.abc import Iterator, Sequence

import torch
from torch.nn.utils.rnn import pad_sequence

from groundmt.neural.base import TranslationNetwork
from groundmt.neural.batches import Source, SourceBatch, SourceBatcher
from groundmt.neural.subwords import END, START


def one_by_one(network: TranslationNetwork, sources: Sequence[Source]) -> Iterator[SourceBatch]:
    """Each source as a batch of its own."""
    resident = SourceBatcher(sources, network.feature_width, network.device)
    return resident.batches([[index] for index in range(len(sources))])


@torch.inference_mode()
def log_probabilities(
    network: TranslationNetwork, source: SourceBatch, targets: Sequence[list[int]]
) -> list[float]:
    """The log probability of each target, given one source. Each target ends with END."""
    device = network.device
    padded = pad_sequence([torch.tensor(target) for target in targets]).to(device)
    totals = torch.zeros(len(targets), device=device)
    decoding = network.eval().start(source)
    last_words = torch.tensor([START], device=device)
    # The targets that have not ended, and the place of each one's prefix among the distinct ones.
    live = torch.arange(len(targets), device=device)
    prefixes = torch.zeros_like(live)
    for position in padded:
        log_probs = decoding.predict(last_words, torch.float32)
        words, vocabulary = position[live], log_probs.shape[1]
        totals[live] += log_probs[prefixes, words]
        going_on = words != END
        branches, prefixes = (prefixes * vocabulary + words)[going_on].unique(return_inverse=True)
        live, last_words = live[going_on], branches % vocabulary
        decoding.keep(branches // vocabulary)
    return totals.tolist()
