"""Remembers every split that was drawn, since a test set cannot be drawn a second time."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

from groundmt.corpus.formats.reading import CorpusRow
from groundmt.corpus.settings import SplittingSettings
from groundmt.storage.files import digest_of_file, normalized, remove_leftovers, written_atomically
from groundmt.storage.migrate import upgraded_split
from groundmt.storage.schemas.text import DRAWN_SPLIT, DrawnPair

_IN_METADATA = "settings", "corpus_size", "drops_near_repeats"

Places = dict[str, list[int]]
"""For each set, the places of its rows in the corpus."""


class DrawnSplit(NamedTuple):
    """The sets that were split off a corpus with some settings."""

    sets: dict[str, list[DrawnPair]]
    settings: dict[str, Any]
    corpus_size: int | None = None
    """The corpus's rows when the split was last used, if that is known."""
    drops_near_repeats: bool = True
    """Whether training loses all that `sameness` finds in these sets, or only exact repeats."""
    file: Path | None = None

    @classmethod
    def read(cls, file: Path) -> Self:
        about, sets = upgraded_split(DRAWN_SPLIT.about(file)), defaultdict(list)
        for pair in DRAWN_SPLIT.read(file):
            sets[pair.split].append(pair)
        return cls(dict(sets), **{key: about[key] for key in _IN_METADATA}, file=file)

    def write(self, file: Path, notes: list[str]) -> None:
        remove_leftovers(file)
        about = {key: getattr(self, key) for key in _IN_METADATA}
        DRAWN_SPLIT.write(file, chain(*self.sets.values()), **about, notes=notes)


@dataclass(frozen=True)
class SplitArchive:
    """The split that is in use, and the folder of those that it has replaced."""

    current: Path
    earlier: Path

    def recall(
        self, rows: list[CorpusRow], settings: SplittingSettings
    ) -> tuple[DrawnSplit, Places, list[str]]:
        """The remembered split that fits these rows, the places of its sets, and those it has lost.

        A split of part of a corpus also fits the whole. So among those that fit, this takes the one
        whose corpus was nearest in size.
        """
        files = filter(Path.exists, [self.current, *sorted(self.earlier.glob("*.parquet"))])
        splits = [s for s in map(DrawnSplit.read, files) if s.settings == settings.model_dump()]
        if not splits:
            return DrawnSplit({}, settings.model_dump()), {}, []
        identities, found = list(map(identify, rows)), []
        for split in splits:
            places = _find_again(identities, [*chain(*split.sets.values())])
            lost = [name for name in split.sets if 2 * len(places[name]) < len(split.sets[name])]
            found.append((split, places, lost))
        split, places, lost = min(
            found,
            key=lambda each: (bool(each[2]), abs((each[0].corpus_size or len(rows)) - len(rows))),
        )
        if lost:  # What is left of it begins a new split, and the whole stays as it is.
            kept = {name: pairs for name, pairs in split.sets.items() if name not in lost}
            split = DrawnSplit(kept, split.settings)
        return split, {name: places[name] for name in split.sets}, lost

    def remember(self, split: DrawnSplit, notes: list[str]) -> None:
        """Make a split the one in use, and keep the one that it replaces."""
        if self.current.exists() and split.file != self.current:
            name = f"{digest_of_file(self.current)[:12]}.parquet"
            with written_atomically(self.earlier / name) as copy:
                copy.write_bytes(self.current.read_bytes())
        split.write(self.current, notes)
        if split.file and split.file != self.current:
            split.file.unlink()

    def adopt(self, sets: Mapping[str, list[CorpusRow]], settings: SplittingSettings) -> None:
        """Remember sets that were laid out with no record of their draw."""
        pairs = {name: [identify(row, name) for row in rows] for name, rows in sets.items()}
        DrawnSplit(pairs, settings.model_dump(), drops_near_repeats=False).write(self.current, [])


def identify(row: CorpusRow, split: str = "") -> DrawnPair:
    """The digests by which a row is found again."""
    texts = f"{normalized(row.texts[0].casefold())}\n{row.image}", normalized(row.texts[1])
    return DrawnPair(split, *(hashlib.sha256(text.encode()).hexdigest()[:24] for text in texts))


def _find_again(rows: list[DrawnPair], pairs: list[DrawnPair]) -> Places:
    """Give each drawn pair the first row that equals it or, failing that, that has its source."""
    free: dict[str, dict[int, str]] = {pair.source: {} for pair in pairs}
    for place, (_, source, target) in enumerate(rows):
        if source in free:
            free[source][place] = target
    places: Places = {pair.split: [] for pair in pairs}
    for must_be_equal in (True, False):
        unfound = []
        for pair in pairs:
            candidates = free[pair.source]
            fitting = (p for p in candidates if candidates[p] == pair.target or not must_be_equal)
            if (found := next(fitting, None)) is None:
                unfound.append(pair)
            else:
                places[pair.split].append(found)
                del candidates[found]
        pairs = unfound
    return {name: sorted(found) for name, found in places.items()}
