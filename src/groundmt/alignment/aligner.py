"""Trains both directions together: IBM model 1, then the HMM. Nothing in it is random.

A word pair is counted by the product of its two posteriors (Liang et al. 2006). That agreement
keeps rare words from collecting links, which is what sparse priors are otherwise needed for.
It also lets the two directions share one table of counts.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from groundmt.alignment.hmm import hmm_posteriors, ibm1_posteriors
from groundmt.alignment.settings import AlignmentSettings
from groundmt.alignment.symmetrize import Link, symmetrize
from groundmt.alignment.word_pairs import WordPairs, place_of
from groundmt.corpus.encoding import Ragged, Vocabulary
from groundmt.runtime import tracked
from groundmt.runtime.kernels import Array, helper, kernel

_FLOOR = 1e-12
_UNIFORM_JUMP_SHARE = 0.02
# Agreement leaves many words unlinked, and each of them multiplies the phrase pairs around it.
_EMPTY_WORD_HANDICAP = 0.1


class ExpectedCounts(NamedTuple):
    """What a round of EM counts on one side, beside the word pairs."""

    linked: Array
    unlinked: Array
    """Both by word."""
    jumps: Array
    """Over the other side's positions."""


class SideModel(NamedTuple):
    """One side's text, and the model that emits it from the other."""

    text: Ragged
    scales: Array
    """By word: what turns the count of a pair into a probability given that word."""
    empty: Array
    """By word: its probability given the empty word."""
    jumps: Array
    counts: ExpectedCounts
    partners: Array
    """By position: its likeliest position in the other sentence, or -1."""

    @classmethod
    def uniform(cls, text: Ragged, longest_other: int) -> Self:
        """The model from which EM starts, in which everything is equally likely."""
        by_word, jumps = np.ones(text.values.max(initial=0) + 1), np.ones(2 * longest_other + 3)
        counts = ExpectedCounts(*map(np.zeros_like, (by_word, by_word, jumps)))
        return cls(text, by_word, by_word, jumps, counts, np.full(len(text.values), -1, np.int32))

    def maximized(self) -> Self:
        """The next round's model: the M step, which turns the counts into probabilities."""
        linked, unlinked, jumps = self.counts
        return self._replace(
            scales=1 / np.maximum(linked, _FLOOR),
            empty=_EMPTY_WORD_HANDICAP * unlinked / max(unlinked.sum(), _FLOOR) + _FLOOR,
            jumps=jumps / max(jumps.sum(), _FLOOR) + _UNIFORM_JUMP_SHARE / len(jumps),
            counts=ExpectedCounts(*map(np.zeros_like, self.counts)),
        )


def align(source: Ragged, target: Ragged, settings: AlignmentSettings) -> tuple[Ragged, Ragged]:
    """Align sentences of word ids, and return the source and the target position of each link.

    A pair with an empty side gets none.
    """
    pairs = WordPairs.of(source, target)
    longest = max(int(text.lengths().max(initial=0)) for text in (source, target))
    sides = [SideModel.uniform(text, longest) for text in (source, target)]
    schedule = [False] * settings.ibm1_iterations + [True] * settings.hmm_iterations
    for hmm in tracked(schedule, "Aligning"):
        _expect(pairs, sides[0], sides[1], hmm)
        pairs.start_next_round()
        sides = [side.maximized() for side in sides]
    _expect(pairs, sides[0], sides[1], schedule[-1])
    return symmetrize(*(Ragged(side.partners, side.text.offsets) for side in sides))


def align_words(
    sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]], settings: AlignmentSettings
) -> list[list[Link]]:
    """Align sentences that are given as words, and return the links of each pair."""
    found = align(Vocabulary().encode(sources), Vocabulary().encode(targets), settings)
    rows, columns = (side.as_column().to_pylist() for side in found)
    return [list(zip(*pair, strict=True)) for pair in zip(rows, columns, strict=True)]


@kernel
def _expect(pairs: WordPairs, source: SideModel, target: SideModel, hmm: bool) -> None:
    """Add to the counts, and note each word's likeliest partner."""
    for n in range(len(source.text.offsets) - 1):
        rows, columns = _words(source, n), _words(target, n)
        if len(rows) and len(columns):
            places = np.empty((len(rows), len(columns)), np.int64)
            backward, forward = np.empty(places.shape), np.empty(places.shape[::-1])
            for i, source_word in enumerate(rows):
                for j, target_word in enumerate(columns):
                    places[i, j] = place_of(pairs, source_word, target_word)
                    count = pairs.slots[places[i, j]].count
                    backward[i, j] = count * target.scales[target_word] + _FLOOR
                    forward[j, i] = count * source.scales[source_word] + _FLOOR
            _to_posteriors(backward, source, n, hmm)
            _to_posteriors(forward, target, n, hmm)
            for i, source_word in enumerate(rows):
                for j, target_word in enumerate(columns):
                    agreed = forward[j, i] * backward[i, j]
                    if agreed > _FLOOR:  # Far smaller ones would be denormal, and slow.
                        pairs.slots[places[i, j]].next_count += agreed
                        source.counts.linked[source_word] += agreed
                        target.counts.linked[target_word] += agreed


@kernel
def _words(side: SideModel, n: int) -> Array:
    return side.text.values[side.text.offsets[n] : side.text.offsets[n + 1]]


@kernel
def _to_posteriors(links: Array, emitted: SideModel, n: int, hmm: bool) -> None:
    """`links` comes as the probability of each emitted word given each other word."""
    words, unlinked = _words(emitted, n), np.empty(len(links))
    for j, word in enumerate(words):
        unlinked[j] = emitted.empty[word]
    if hmm:
        hmm_posteriors(links, unlinked, emitted.jumps, emitted.counts.jumps)
    else:
        ibm1_posteriors(links, unlinked)
    for j, word in enumerate(words):
        emitted.counts.unlinked[word] += unlinked[j]
        emitted.partners[emitted.text.offsets[n] + j] = _likeliest(links[j], unlinked[j])


@helper
def _likeliest(links: Array, unlinked: float) -> int:
    best, chosen = unlinked, -1
    for i, probability in enumerate(links):
        if probability > best:
            best, chosen = probability, i
    return chosen
