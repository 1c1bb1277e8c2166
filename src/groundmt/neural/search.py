"""Batched beam search, and the scores that it would give to other translations."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from groundmt.neural.base import COLUMNS, Decoding, TranslationNetwork
from groundmt.neural.batches import (
    Example,
    ExampleBatcher,
    Source,
    SourceBatch,
    SourceBatcher,
    group_by_length,
)
from groundmt.neural.settings import SearchSettings
from groundmt.neural.subwords import END, PAD, START

_BATCH_TOKENS = 6000
"""The most subwords in a batch, summed over all hypotheses of the beam."""


class Hypothesis(NamedTuple):
    """A finished translation, as subword ids."""

    ids: list[int]
    score: float
    """Log probability, END included, divided by the length penalty."""


@torch.inference_mode()
def search(
    network: TranslationNetwork, sources: Sequence[Source], settings: SearchSettings
) -> list[list[Hypothesis]]:
    """Up to `beam` translations of each source, the best first."""
    lengths = [(len(source.ids),) for source in sources]
    groups = group_by_length(lengths, range(len(sources)), _BATCH_TOKENS // settings.beam)
    resident = SourceBatcher(sources, network.feature_width, network.device)
    beams = _BeamSearch(network.eval(), settings)
    results: dict[int, list[Hypothesis]] = {}
    for group, batch in zip(groups, resident.batches(groups), strict=True):
        results.update(zip(group, beams.run(batch), strict=True))
    return [results[index] for index in range(len(sources))]


@torch.inference_mode()
def forced_scores(
    network: TranslationNetwork, examples: Sequence[Example], settings: SearchSettings
) -> list[float]:
    """The score that the search would give to each example's target."""
    resident = ExampleBatcher(examples, network.feature_width, network.device)
    groups = group_by_length(resident.lengths, range(len(examples)), _BATCH_TOKENS // 4)
    losses: dict[int, float] = {}
    for group, batch in zip(groups, resident.batches(groups), strict=True):
        totals = network.eval()(batch.source, batch.target)[0].sum(-1)
        losses.update(zip(group, totals.tolist(), strict=True))
    penalties = [len(example.target) ** settings.length_penalty for example in examples]
    return [-losses[index] / penalty for index, penalty in enumerate(penalties)]


def best_continuations(scores: Tensor, log_probs: Tensor, k: int) -> tuple[Tensor, Tensor, Tensor]:
    """Each sentence's k highest totals, with the hypothesis and the word of each.

    `scores` is [sentences, hypotheses]. `log_probs` adds the vocabulary, read as rows of `COLUMNS`.
    `topk` is slow and `amax` fast, and the k best lie in the k columns with the highest maxima.
    """
    grid = log_probs.unflatten(-1, (-1, COLUMNS))
    maxima = (scores[..., None] + grid.amax(2)).flatten(1)
    chosen = maxima.topk(min(k, maxima.shape[1]), sorted=False).indices
    parents, columns = chosen // COLUMNS, chosen % COLUMNS
    sentences = torch.arange(len(scores), device=scores.device)[:, None]
    totals = scores.gather(1, parents)[..., None] + grid[sentences, parents, :, columns]
    totals, places = totals.flatten(1).topk(min(k, totals[0].numel()))
    choices, rows = places // grid.shape[2], places % grid.shape[2]
    return totals, parents.gather(1, choices), rows * COLUMNS + columns.gather(1, choices)


class _BeamSearch:
    def __init__(self, network: TranslationNetwork, settings: SearchSettings) -> None:
        self._network, self._settings = network, settings

    def run(self, batch: SourceBatch) -> list[list[Hypothesis]]:
        network, beam, device = self._network, self._settings.beam, self._network.device
        decoding, limits = network.start(batch), 2 * (batch.ids != PAD).sum(1) + 10
        if self._settings.max_length:
            limits.fill_(self._settings.max_length)
        if network.longest:
            limits.clamp_(max=network.longest)
        finished: list[list[Hypothesis]] = [[] for _ in range(len(limits))]

        # Each row is a sentence that is still being translated, with its live hypotheses.
        live = finished
        prefixes = torch.full((len(live), 1, 1), START, device=device)
        scores = torch.zeros(len(live), 1, device=device)
        while live:
            log_probs = self._predict(prefixes, decoding, limits)
            # Each hypothesis can end in one way only, so at least half of these go on.
            scores, parents, words = best_continuations(scores, log_probs, 2 * beam)
            words.masked_fill_(scores == -math.inf, END)  # These ids may lie in the padding.
            self._collect(live, prefixes, scores[:, :beam], parents, words[:, :beam] == END)
            going_on = scores.masked_fill(words == END, -math.inf)
            scores, ranks = going_on.topk(min(beam, words.shape[1]))
            best = scores[:, 0].tolist()
            kept = [i for i, found in enumerate(live) if len(found) < beam and best[i] > -math.inf]

            rows = torch.tensor(kept, dtype=torch.long, device=device)
            parents, words = parents.gather(1, ranks)[rows], words.gather(1, ranks)[rows]
            places = (rows[:, None] * prefixes.shape[1] + parents).flatten()
            prefixes = torch.cat([prefixes[rows[:, None], parents], words[..., None]], -1)
            decoding.keep(places, rows if len(kept) < len(live) else None)
            if len(kept) < len(live):
                live, scores, limits = [live[row] for row in kept], scores[rows], limits[rows]
        return [sorted(found, key=lambda each: -each.score)[:beam] for found in finished]

    def _predict(self, prefixes: Tensor, decoding: Decoding, limits: Tensor) -> Tensor:
        """The next word's log probabilities, as [rows, hypotheses, vocabulary].

        Words that would make a translation empty or too long, and masks, get minus infinity.
        """
        log_probs: Tensor = decoding.predict(prefixes[..., -1].flatten()).unflatten(
            0, prefixes.shape[:2]
        )
        length, never = prefixes.shape[-1], self._network.never_output
        log_probs[..., [*never, END] if length == 1 else never] = -math.inf
        log_probs[(length >= limits).nonzero()[:, 0], :, END + 1 :] = -math.inf
        return log_probs

    def _collect(
        self,
        live: list[list[Hypothesis]],
        prefixes: Tensor,
        scores: Tensor,
        parents: Tensor,
        ending: Tensor,
    ) -> None:
        rows, ranks = (ending & scores.isfinite()).nonzero(as_tuple=True)
        penalty = prefixes.shape[-1] ** self._settings.length_penalty
        ended = prefixes[rows, parents[rows, ranks], 1:], scores[rows, ranks] / penalty
        for row, ids, score in zip(rows.tolist(), *(t.tolist() for t in ended), strict=True):
            live[row].append(Hypothesis(ids, score))
