"""Takes val and the tests out of a corpus. Once drawn, they hold still while the corpus changes."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from groundmt.corpus.drawn_splits import SplitArchive, identify
from groundmt.corpus.formats.reading import CorpusRow
from groundmt.corpus.pictures.files import split_crop
from groundmt.corpus.pictures.folders import PictureFolders
from groundmt.corpus.sameness import sentence_key
from groundmt.corpus.settings import SplittingSettings
from groundmt.runtime import OF_THIS_RUN, InputError, first_few, log
from groundmt.storage.files import normalized

Keys = list[tuple[str, str]]
"""What a row must not share with a row of another set."""


def split_rows(
    rows: list[CorpusRow],
    names: list[str],
    settings: SplittingSettings,
    archive: SplitArchive,
    folders: Sequence[Path] = (),
) -> list[list[CorpusRow]]:
    """The rows that are left for training, and then those of each named set.

    The `archive` remembers every set that was split off, also one that is no longer asked for.
    Only a set that is new, or that the corpus has lost most of, is drawn. `folders` have the
    pictures.
    """
    split, places, lost = archive.recall(rows, settings)
    for name in lost:
        message = "The corpus has lost most of the pairs of %s, so that is drawn anew"
        log.warning(message, name, extra=OF_THIS_RUN)
    keys = keys_of(rows, PictureFolders(folders))
    if new := [name for name in names if name not in places]:
        parts = draw(rows, keys, len(new), settings, [*chain(*places.values())])
        for name, part in zip(new, parts, strict=True):
            places[name], split.sets[name] = part, [identify(rows[place], name) for place in part]

    if not split.drops_near_repeats:
        keys = list(map(_exact_keys, rows))
    held = {place for name in names for place in places[name]}
    held_keys = {key for place in held for key in keys[place]}
    training, repeating = [], []
    for place in (place for place in range(len(rows)) if place not in held):
        if held_keys.isdisjoint(keys[place]):
            training.append(place)
        else:
            repeating.append(place + 1)
    notes = list(_notes(len(training), len(held), repeating, settings))
    for note in notes:
        log.warning("%s", note)
    archive.remember(split._replace(corpus_size=len(rows)), notes)
    return [[rows[place] for place in part] for part in (training, *map(places.__getitem__, names))]


def _notes(
    training: int, held: int, repeating: list[int], settings: SplittingSettings
) -> Iterator[str]:
    if repeating:
        yield (
            f"Dropped {len(repeating):,} pairs that repeat a val or test sentence or picture, at "
            f"rows {first_few(repeating)} of the corpus"
        )
    if settings.size and training < held:
        yield (
            f"Only {training:,} pairs are left for training, since {held:,} are split off. "
            "Lower `splitting.size`."
        )


def draw(
    rows: list[CorpusRow],
    keys: list[Keys],
    parts: int,
    settings: SplittingSettings,
    taken: list[int],
) -> list[list[int]]:
    """The places of the rows of so many new parts, which share nothing with the `taken` ones.

    Rows that share one of their `keys` stay together.
    """
    size = settings.size_for(len(rows))
    groups = _groups(keys)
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


def keys_of(rows: list[CorpusRow], pictures: PictureFolders) -> list[Keys]:
    """Each row's source and translations, and its picture's file, however the row names that."""

    @cache
    def file_of(name: str) -> str:
        if files := pictures.files_named(name):
            return str(files[0].path.resolve())
        path = PurePosixPath(name.casefold().replace("\\", "/"))
        return str(path.with_suffix("") if path.suffix in Image.registered_extensions() else path)

    def keys(row: CorpusRow) -> Keys:
        name = split_crop(row.image)[0]
        found = [("text", sentence_key(text)) for text in row.texts]
        return [key for key in (*found, ("picture", name and file_of(name))) if key[1]]

    return list(map(keys, rows))


def _exact_keys(row: CorpusRow) -> Keys:
    keys = ("source", normalized(row.texts[0].casefold())), ("picture", split_crop(row.image)[0])
    return [key for key in keys if key[1]]


def _groups(keys: list[Keys]) -> np.ndarray:
    """A number for each row, shared by those that a chain of sentences and pictures connects."""
    first: dict[tuple[str, str], int] = {}
    edges = [(row, first.setdefault(key, row)) for row, own in enumerate(keys) for key in own]
    if not edges:
        return np.arange(len(keys))
    graph = coo_array((np.ones(len(edges)), tuple(zip(*edges, strict=True))), (len(keys),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1])
