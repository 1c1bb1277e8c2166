"""Meteor's word alignment (Denkowski and Lavie 2014), by a beam search along the reference.

The best alignment has the most exact matches, then the fewest chunks, then the most matches by
stem, then the least distance. So, as in Meteor 1.5, a match by stem is taken only where it has no
rival or where it opens no chunk.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from typing import NamedTuple

_BEAM = 40
_GAP = -2


class Word(NamedTuple):
    """A word with its stem."""

    text: str
    stem: str


class Alignment(NamedTuple):
    """An alignment of the reference's first words.

    Its first four fields rank it, the lowest first.
    """

    misses: int = 0
    """Reference words without an exact match."""
    chunks: int = 0
    gaps: int = 0
    distance: int = 0
    places: tuple[int, ...] = ()
    """For each reference word so far, its hypothesis word or a gap."""

    @property
    def matches(self) -> Iterator[tuple[int, int]]:
        """Places in the hypothesis and in the reference."""
        return ((place, own) for own, place in enumerate(self.places) if place != _GAP)

    def extended(self, place: int, exact: bool) -> "Alignment":
        """The alignment with the next reference word matched to `place`, or to a gap."""
        opens_chunk = place != _GAP and (place - 1,) != self.places[-1:]
        distance = 0 if place == _GAP else abs(place - len(self.places))
        return Alignment(
            self.misses if exact else self.misses + 1,
            self.chunks + 1 if opens_chunk else self.chunks,
            self.gaps + 1 if place == _GAP else self.gaps,
            self.distance + distance,
            (*self.places, place),
        )


def align(hypothesis: Sequence[Word], reference: Sequence[Word]) -> Alignment:
    """The best alignment of a hypothesis with a reference."""
    places = defaultdict(list)
    for place, word in enumerate(hypothesis):
        places[word.stem].append(place)
    rivals = Counter(word.stem for word in reference)
    beam = [Alignment()]
    for word in reference:
        candidates = places[word.stem]
        certain = len(candidates) == rivals[word.stem] == 1
        options = [(place, hypothesis[place].text == word.text) for place in candidates]
        if not certain:
            options.append((_GAP, False))
        beam = nsmallest(
            _BEAM,
            (
                partial.extended(place, exact)
                for partial in beam
                for place, exact in options
                if place == _GAP or place not in partial.places
            ),
            key=lambda partial: partial[:4],
        )
    return beam[0]
