"""Meteor's word alignment (Denkowski and Lavie 2014), by a beam search along the reference.

The best alignment has the most exact matches, then the fewest chunks, then the most matches by
stem, then the least distance. So, as in Meteor 1.5, a match by stem is taken only where it has no
rival or where it opens no chunk.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from typing import NamedTuple

from groundmt.scoring.scores import NotComputedError

_BEAM = 40
_GAP = -2
_MAX_WORDS, _MAX_CANDIDATES = 2000, 200_000


class Word(NamedTuple):
    """A word with its stem."""

    text: str
    stem: str


class Alignment(NamedTuple):
    """An alignment of the reference's first words. The first four fields rank it, lowest first."""

    misses: int = 0
    """Reference words without an exact match."""
    chunks: int = 0
    gaps: int = 0
    distance: int = 0
    places: tuple[int, ...] = ()
    """For each reference word so far, its hypothesis word or a gap."""
    used: int = 0
    """A bit for each hypothesis word that is matched."""

    @property
    def matches(self) -> Iterator[tuple[int, int]]:
        """Each match's position in the hypothesis and in the reference."""
        return ((place, own) for own, place in enumerate(self.places) if place != _GAP)

    def rank_with(self, place: int, exact: bool) -> tuple[int, int, int, int]:
        """The ranking fields after matching the next reference word to `place`, or to a gap."""
        if place == _GAP:
            return self.misses + 1, self.chunks, self.gaps + 1, self.distance
        opens_chunk = (place - 1,) != self.places[-1:]
        distance = self.distance + abs(place - len(self.places))
        return self.misses + (not exact), self.chunks + opens_chunk, self.gaps, distance

    def extended(self, place: int, exact: bool) -> "Alignment":
        """The alignment with the next reference word matched to `place`, or to a gap."""
        used = self.used if place == _GAP else self.used | 1 << place
        return Alignment(*self.rank_with(place, exact), (*self.places, place), used)


def align(hypothesis: Sequence[Word], reference: Sequence[Word]) -> Alignment:
    """The best alignment of a hypothesis with a reference."""
    places = defaultdict(list)
    for place, word in enumerate(hypothesis):
        places[word.stem].append(place)
    rivals = Counter(word.stem for word in reference)
    if max(len(hypothesis), len(reference)) > _MAX_WORDS:
        raise NotComputedError(f"a sentence has over {_MAX_WORDS:,} words")
    if sum(len(places[word.stem]) for word in reference) > _MAX_CANDIDATES:
        raise NotComputedError(f"a sentence has over {_MAX_CANDIDATES:,} pairs of matching words")
    beam = [Alignment()]
    for word in reference:
        candidates = places[word.stem]
        certain = len(candidates) == rivals[word.stem] == 1
        options = [(place, hypothesis[place].text == word.text) for place in candidates]
        if not certain:
            options.append((_GAP, False))
        steps = (
            (partial, place, exact)
            for partial in beam
            for place, exact in options
            if place == _GAP or not partial.used >> place & 1
        )
        best = nsmallest(_BEAM, steps, key=lambda step: Alignment.rank_with(*step))
        beam = [Alignment.extended(*step) for step in best]
    return beam[0]
