"""Log probabilities of many translations of one sentence.

A k-best list repeats itself, so it is scored as a prefix tree: each distinct prefix takes one step.
"""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from groundmt.neural.backbones.base import DecoderState
from groundmt.neural.batches import Source, SourceBatch, SourceBatcher
from groundmt.neural.network import Network
from groundmt.neural.subwords import END, START


def one_by_one(network: Network, sources: Sequence[Source]) -> Iterator[SourceBatch]:
    """Each source as a batch of its own."""
    resident = SourceBatcher(sources, network.feature_width, network.device)
    return resident.batches([[index] for index in range(len(sources))])


@torch.inference_mode()
def log_probabilities(
    network: Network, source: SourceBatch, targets: Sequence[list[int]]
) -> list[float]:
    """The log probability of each target, given one source. Each target ends with END."""
    device, vocabulary = network.device, len(network.output_bias)
    padded = pad_sequence([torch.tensor(target) for target in targets]).to(device)
    totals = torch.zeros(len(targets), device=device)
    decoding = network.eval().decoder.start(network.encode(source))
    last_words = torch.tensor([START], device=device)
    # The targets that have not ended, and the place of each one's prefix among the distinct ones.
    live = torch.arange(len(targets), device=device)
    prefixes = torch.zeros_like(live)
    for position in padded:
        log_probs, decoding = _predict(network, last_words, decoding)
        words = position[live]
        totals[live] += log_probs[prefixes, words]
        going_on = words != END
        branches, prefixes = (prefixes * vocabulary + words)[going_on].unique(return_inverse=True)
        live, last_words = live[going_on], branches % vocabulary
        past = [each.index_select(0, branches // vocabulary) for each in decoding.past]
        decoding = DecoderState(past, decoding.source)
    return totals.tolist()


def _predict(
    network: Network, words: Tensor, decoding: DecoderState
) -> tuple[Tensor, DecoderState]:
    states, decoding = network.decoder.step(network.target_embedding(words), decoding)
    logits = functional.linear(states, network.target_embedding.weight, network.output_bias)
    return logits.log_softmax(-1, dtype=torch.float32), decoding
