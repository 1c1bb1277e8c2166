"""Trains both directions together: IBM model 1, then the HMM. Nothing in it is random.

A word pair is counted by the product of its two posteriors (Liang et al. 2006). That agreement
keeps rare words from collecting links, which is what sparse priors are otherwise needed for.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import int64
from numba.typed import Dict

from groundmt.alignment.hmm import hmm_posteriors, ibm1_posteriors
from groundmt.alignment.symmetrize import Link, grow_diag_final_and
from groundmt.corpus.encoding import Ragged, Vocabulary, offsets_of
from groundmt.kernels import Array, helper, kernel
from groundmt.progress import tracked
from groundmt.settings.stages import AlignmentSettings

_FLOOR = 1e-12
_UNIFORM_JUMP_SHARE = 0.02
_PAIR_RADIX = 2**31 - 1  # Odd, so that both words reach the low bits that a hash table uses.


class Bitext(NamedTuple):
    source: Ragged
    target: Ragged
    cells: Ragged
    """For each sentence, the number of the word pair at each [source, target] position."""


class Direction(NamedTuple):
    """The probabilities, or expected counts, with which one side emits the other."""

    words: Array
    """By word pair."""
    empty: Array
    """By emitted word."""
    jumps: Array


Both = tuple[Direction, Direction]
"""The source emitting the target, and the reverse."""


def align(
    sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]], settings: AlignmentSettings
) -> list[list[Link]]:
    """The (source, target) links of each pair. A pair with an empty side gets none."""
    source_words, target_words = Vocabulary(), Vocabulary()
    source, target = source_words.encode(sources), target_words.encode(targets)
    cells, pairs = _number_word_pairs(source, target)
    text = Bitext(source, target, Ragged(cells, offsets_of(source.lengths() * target.lengths())))

    jumps = np.ones(2 * max(map(len, [(), *sources, *targets])) + 3)
    forward = Direction(np.ones(len(pairs)), np.ones(len(target_words)), jumps)
    backward = Direction(np.ones(len(pairs)), np.ones(len(source_words)), jumps)
    schedule = [False] * settings.ibm1_iterations + [True] * settings.hmm_iterations
    for hmm in tracked(schedule, "Aligning"):
        counts = _no_counts(forward), _no_counts(backward)
        _expect(text, (forward, backward), counts, hmm)
        forward, backward = _maximize(counts[0], pairs[:, 0]), _maximize(counts[1], pairs[:, 1])

    counts = _no_counts(forward), _no_counts(backward)
    source_of, target_of = _best_links(text, (forward, backward), counts, schedule[-1])
    return [
        grow_diag_final_and(
            source_of[target.offsets[n] : target.offsets[n + 1]].tolist(),
            target_of[source.offsets[n] : source.offsets[n + 1]].tolist(),
        )
        for n in range(len(sources))
    ]


def _no_counts(like: Direction) -> Direction:
    return Direction(*map(np.zeros_like, like))


def _maximize(counts: Direction, emitter_of_pair: Array) -> Direction:
    totals = np.bincount(emitter_of_pair, counts.words)[emitter_of_pair]
    jumps = counts.jumps / max(counts.jumps.sum(), _FLOOR)
    return Direction(
        counts.words / np.maximum(totals, _FLOOR) + _FLOOR,
        counts.empty / max(counts.empty.sum(), _FLOOR) + _FLOOR,
        jumps + _UNIFORM_JUMP_SHARE / len(jumps),
    )


@kernel
def _number_word_pairs(source: Ragged, target: Ragged) -> tuple[Array, Array]:
    """The number of the pair in every cell, and the two words of each pair."""
    cells = np.empty((np.diff(source.offsets) * np.diff(target.offsets)).sum(), np.int32)
    numbers = Dict.empty(int64, int64)
    cell = 0
    for n in range(len(source.offsets) - 1):
        for source_word in source.values[source.offsets[n] : source.offsets[n + 1]]:
            for target_word in target.values[target.offsets[n] : target.offsets[n + 1]]:
                key = source_word * _PAIR_RADIX + target_word
                if key not in numbers:
                    numbers[key] = len(numbers)
                cells[cell] = numbers[key]
                cell += 1
    pairs = np.empty((len(numbers), 2), np.int32)
    for key, number in numbers.items():
        pairs[number, 0], pairs[number, 1] = divmod(key, _PAIR_RADIX)
    return cells, pairs


@kernel
def _posteriors(
    cells: Array, emitted: Array, model: Direction, counts: Direction, hmm: bool
) -> tuple[Array, Array]:
    """Of each link, shaped like `cells` ([emitted, emitter]), and of each word having none."""
    links, unlinked = np.empty(cells.shape), np.empty(len(emitted))
    for j in range(len(emitted)):
        unlinked[j] = model.empty[emitted[j]]
        for i in range(cells.shape[1]):
            links[j, i] = model.words[cells[j, i]]
    if hmm:
        hmm_posteriors(links, unlinked, model.jumps, counts.jumps)
    else:
        ibm1_posteriors(links, unlinked)
    for j in range(len(emitted)):
        counts.empty[emitted[j]] += unlinked[j]
    return links, unlinked


@kernel
def _sentence(text: Bitext, n: int) -> tuple[Array, Array, Array]:
    source = text.source.values[text.source.offsets[n] : text.source.offsets[n + 1]]
    target = text.target.values[text.target.offsets[n] : text.target.offsets[n + 1]]
    cells = text.cells.values[text.cells.offsets[n] : text.cells.offsets[n + 1]]
    return source, target, cells.reshape(len(source), len(target))


@kernel
def _expect(text: Bitext, models: Both, counts: Both, hmm: bool) -> None:
    for n in range(len(text.cells.offsets) - 1):
        source, target, cells = _sentence(text, n)
        if cells.size:
            forward, _ = _posteriors(cells.T.copy(), target, models[0], counts[0], hmm)
            backward, _ = _posteriors(cells, source, models[1], counts[1], hmm)
            _count_agreement(cells, forward, backward, counts)


@helper
def _count_agreement(cells: Array, forward: Array, backward: Array, counts: Both) -> None:
    for i in range(cells.shape[0]):
        for j in range(cells.shape[1]):
            agreed = forward[j, i] * backward[i, j]
            counts[0].words[cells[i, j]] += agreed
            counts[1].words[cells[i, j]] += agreed


@kernel
def _best_links(text: Bitext, models: Both, counts: Both, hmm: bool) -> tuple[Array, Array]:
    """The likeliest source position of each target word, and the reverse; -1 for none."""
    source_of = np.full(len(text.target.values), -1)
    target_of = np.full(len(text.source.values), -1)
    for n in range(len(text.cells.offsets) - 1):
        source, target, cells = _sentence(text, n)
        if cells.size:
            links, unlinked = _posteriors(cells.T.copy(), target, models[0], counts[0], hmm)
            _choose(links, unlinked, source_of[text.target.offsets[n] :])
            links, unlinked = _posteriors(cells, source, models[1], counts[1], hmm)
            _choose(links, unlinked, target_of[text.source.offsets[n] :])
    return source_of, target_of


@helper
def _choose(links: Array, unlinked: Array, chosen: Array) -> None:
    for j in range(len(unlinked)):
        best = unlinked[j]
        for i in range(links.shape[1]):
            if links[j, i] > best:
                best, chosen[j] = links[j, i], i
