"""Batched beam search. A sentence's result does not depend on what else is in its batch."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from groundmt.neural.batches import Source, SourceBatch, group_by_length, source_batch
from groundmt.neural.network import Network
from groundmt.neural.subwords import END, NEVER_OUTPUT, START
from groundmt.settings.stages import SearchSettings

_BATCH_TOKENS = 6000
"""Source subwords times the beam."""


class Hypothesis(NamedTuple):
    ids: list[int]
    score: float
    """Log probability, END included, divided by the length penalty."""


@torch.inference_mode()
def search(
    network: Network, sources: Sequence[Source], settings: SearchSettings
) -> list[list[Hypothesis]]:
    """Up to `beam` translations of each source, the best first."""
    network.eval()
    lengths = [len(source.ids) for source in sources]
    results: dict[int, list[Hypothesis]] = {}
    for indices in group_by_length(lengths, range(len(sources)), _BATCH_TOKENS // settings.beam):
        batch = source_batch([sources[i] for i in indices], network.feature_width, network.device)
        results.update(zip(indices, _search_batch(network, batch, settings), strict=True))
    return [results[index] for index in range(len(sources))]


def _search_batch(
    network: Network, batch: SourceBatch, settings: SearchSettings
) -> list[list[Hypothesis]]:
    decoder, beam, device = network.decoder, settings.beam, network.device
    encoded = network.encoder(batch)
    state, memory = decoder.start(encoded)
    limits = 2 * encoded.present.sum(1) + 10
    finished: list[list[Hypothesis]] = [[] for _ in limits]

    # Each row is a sentence that is still being translated, with its live hypotheses.
    sentences = torch.arange(len(limits), device=device)
    prefixes = torch.full((len(limits), 1, 1), START, device=device)
    scores = torch.zeros(len(limits), 1, device=device)
    while len(sentences):
        length = prefixes.shape[-1]
        word = decoder.embedding(prefixes[..., -1].flatten())
        state, context = decoder.step(word, state, memory)
        log_probs = decoder.logits(word, state, context).log_softmax(-1).unflatten(0, scores.shape)
        _forbid(log_probs, is_first=length == 1, is_last=length >= limits[sentences])

        # Each hypothesis can end in one way only, so at least half of these go on.
        totals = (scores[..., None] + log_probs).flatten(1)
        scores, choices = totals.topk(min(2 * beam, totals.shape[1]))
        parents, words = choices // log_probs.shape[-1], choices % log_probs.shape[-1]
        for row, rank in ((words == END) & scores.isfinite())[:, :beam].nonzero().tolist():
            score = float(scores[row, rank]) / length**settings.length_penalty
            ids = prefixes[row, parents[row, rank], 1:].tolist()
            finished[int(sentences[row])].append(Hypothesis(ids, score))

        scores, ranks = scores.masked_fill(words == END, -torch.inf).topk(min(beam, words.shape[1]))
        wanting = torch.tensor([len(finished[i]) < beam for i in sentences.tolist()], device=device)
        rows = (wanting & scores[:, 0].isfinite()).nonzero()
        parents, words = parents.gather(1, ranks)[rows[:, 0]], words.gather(1, ranks)[rows[:, 0]]
        state = state.unflatten(0, prefixes.shape[:2])[rows, parents].flatten(0, 1)
        prefixes = torch.cat([prefixes[rows, parents], words[..., None]], -1)
        if len(rows) < len(sentences):
            sentences, scores = sentences[rows[:, 0]], scores[rows[:, 0]]
            memory = memory.select(rows[:, 0])
    return [sorted(found, key=lambda hypothesis: -hypothesis.score)[:beam] for found in finished]


def _forbid(log_probs: Tensor, is_first: bool, is_last: Tensor) -> None:
    """Edit [rows, hypotheses, vocabulary] so that no translation is empty, endless or tagged."""
    log_probs[..., NEVER_OUTPUT] = -torch.inf
    log_probs[is_last, :, END + 1 :] = -torch.inf
    if is_first:
        log_probs[..., END] = -torch.inf
