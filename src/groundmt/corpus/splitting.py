"""Takes val and the tests out of a corpus. Once drawn, they hold still while the corpus changes."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from groundmt.corpus.formats.reading import CorpusRow
from groundmt.corpus.pictures.files import split_crop
from groundmt.corpus.settings import SplittingSettings
from groundmt.runtime import InputError, first_few, log
from groundmt.storage.files import normalized, remove_leftovers
from groundmt.storage.schemas.text import DRAWN_SPLIT, DrawnPair

Places = dict[str, list[int]]
"""For each set, the places of its rows in the corpus."""


def split_rows(
    rows: list[CorpusRow], names: list[str], settings: SplittingSettings, drawn: Path
) -> list[list[CorpusRow]]:
    """The rows that are left for training, and then those of each named set.

    `drawn` remembers every set that these settings have split off, also one that is no longer
    asked for. Only a set that is new, or that the corpus has lost most of, is drawn.
    """
    remembered = _remembered(drawn, settings)
    places = _find_again(rows, [pair for pairs in remembered.values() for pair in pairs])
    for name, pairs in list(remembered.items()):
        if 2 * len(places[name]) < len(pairs):
            log.warning("The corpus has lost most of the pairs of %s, so that is drawn anew", name)
            del remembered[name], places[name]
    if new := [name for name in names if name not in places]:
        parts = draw(rows, len(new), settings, [*chain(*places.values())])
        for name, part in zip(new, parts, strict=True):
            places[name], remembered[name] = part, [_identify(rows[place], name) for place in part]

    held = {place for name in names for place in places[name]}
    held_keys = {key for place in held for key in keys_of(rows[place])}
    training, repeating = [], []
    for place in (place for place in range(len(rows)) if place not in held):
        if held_keys.isdisjoint(keys_of(rows[place])):
            training.append(place)
        else:
            repeating.append(place + 1)
    notes = list(_notes(len(training), len(held), repeating, settings))
    for note in notes:
        log.warning("%s", note)
    remove_leftovers(drawn)
    DRAWN_SPLIT.write(drawn, chain(*remembered.values()), settings=settings, notes=notes)
    return [[rows[place] for place in part] for part in (training, *map(places.__getitem__, names))]


def _notes(
    training: int, held: int, repeating: list[int], settings: SplittingSettings
) -> Iterator[str]:
    if repeating:
        yield (
            f"Dropped {len(repeating):,} pairs that repeat a val or test source or picture, at "
            f"rows {first_few(repeating)} of the corpus"
        )
    if settings.size and training < held:
        yield (
            f"Only {training:,} pairs are left for training, since {held:,} are split off. "
            "Lower `splitting.size`."
        )


def _remembered(drawn: Path, settings: SplittingSettings) -> dict[str, list[DrawnPair]]:
    pairs = defaultdict(list)
    if drawn.exists() and DRAWN_SPLIT.about(drawn)["settings"] == settings.model_dump():
        for pair in DRAWN_SPLIT.read(drawn):
            pairs[pair.split].append(pair)
    return dict(pairs)


def _identify(row: CorpusRow, split: str = "") -> DrawnPair:
    texts = f"{normalized(row.texts[0].casefold())}\n{row.image}", normalized(row.texts[1])
    return DrawnPair(split, *(hashlib.sha256(text.encode()).hexdigest()[:24] for text in texts))


def _find_again(rows: list[CorpusRow], pairs: list[DrawnPair]) -> Places:
    """Give each drawn pair the first row that equals it or, failing that, that has its source."""
    free: dict[str, dict[int, str]] = {pair.source: {} for pair in pairs}
    for place, (_, source, target) in enumerate(map(_identify, rows) if pairs else ()):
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


def draw(
    rows: list[CorpusRow], parts: int, settings: SplittingSettings, taken: list[int]
) -> list[list[int]]:
    """The places of the rows of so many new parts, which share nothing with the `taken` ones.

    Equal sources stay together, and so do equal pictures.
    """
    size = settings.size_for(len(rows))
    groups = _groups(rows)
    sizes = np.bincount(groups)
    part_of = np.zeros(len(sizes), int)
    part_of[groups[taken]] = -1
    # A pair with an empty side cannot be scored, and training drops it.
    usable = np.unique(groups[[all(row.texts[:2]) for row in rows]])
    if np.count_nonzero(part_of[usable] == 0) <= parts:
        raise InputError(
            f"The corpus has too few distinct sentences and pictures to split off {parts} parts. "
            "Add more, lower `splitting.size`, or give val and the tests files of their own."
        )
    order = np.random.default_rng(settings.seed).permutation(usable).tolist()
    for part in range(1, parts + 1):
        free, room = [group for group in order if not part_of[group]], size
        # If no group fits, the smallest will do.
        fitting = [group for group in free if sizes[group] <= size]
        for group in fitting[: len(free) - 1 - (parts - part)] or [min(free, key=sizes.item)]:
            if sizes[group] <= room or room == size:
                part_of[group], room = part, room - sizes[group]
    return [np.flatnonzero(part_of[groups] == part).tolist() for part in range(1, parts + 1)]


def keys_of(row: CorpusRow) -> list[tuple[str, str]]:
    """What a row must not share with a row of another set."""
    keys = ("source", normalized(row.texts[0].casefold())), ("picture", split_crop(row.image)[0])
    return [key for key in keys if key[1]]


def _groups(rows: list[CorpusRow]) -> np.ndarray:
    """A number for each row, shared by those that a chain of sources and pictures connects."""
    first: dict[tuple[str, str], int] = {}
    edges = [(n, first.setdefault(key, n)) for n, row in enumerate(rows) for key in keys_of(row)]
    if not edges:
        return np.arange(len(rows))
    graph = coo_array((np.ones(len(edges)), tuple(zip(*edges, strict=True))), (len(rows),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1])
