"""The stage that makes a large test of training pictures, for a corpus whose own test has few."""

import hashlib
from itertools import compress
from pathlib import Path

from groundmt.corpus.formats.reading import CorpusRow
from groundmt.corpus.laying_out import ParallelFiles, read_parallel, write_parallel
from groundmt.corpus.pictures.files import split_crop
from groundmt.corpus.pictures.folders import PictureFolders
from groundmt.corpus.settings import HoldOutSettings
from groundmt.corpus.splitting import keys_of
from groundmt.runtime import InputError, log


def hold_out_pictures(
    given: tuple[ParallelFiles, ParallelFiles, ParallelFiles | None],
    laid_out: tuple[ParallelFiles, ParallelFiles, ParallelFiles],
    folders: list[Path],
    settings: HoldOutSettings,
) -> None:
    """Write the training set, val and the test. `given` ends with the set that the test also gets.

    Val and the test keep only the sentences whose picture is there. Training keeps those without
    one too, but none that shares its picture or a sentence with the test.
    """
    places = PictureFolders(folders)
    training, val, added = (read_parallel(files) if files else [] for files in given)

    def with_picture(rows: list[CorpusRow]) -> list[CorpusRow]:
        return [row for row in rows if places.files_named(row.image)]

    held = _draw({_picture(row) for row in with_picture(training)}, settings, places)
    test = [row for row in training if _picture(row) in held] + with_picture(added)
    forbidden = {key for keys in keys_of(test, places) for key in keys}
    is_apart = map(forbidden.isdisjoint, keys_of(training, places))
    parts = list(compress(training, is_apart)), with_picture(val), test
    for name, files, rows in zip(("Training", "Val", "Test"), laid_out, parts, strict=True):
        log.info("%s: %d sentences", name, len(rows))
        write_parallel(files, rows)


def _picture(row: CorpusRow) -> str:
    return split_crop(row.image)[0]


def _draw(pictures: set[str], settings: HoldOutSettings, places: PictureFolders) -> set[str]:
    """A picture's lot follows from the seed and its name, so no order of files or lines counts."""
    if len(pictures) <= settings.pictures:
        raise InputError(
            f"{len(pictures):,} training pictures are in {places}, which is too few to hold out "
            f"{settings.pictures:,}. Add the others, or lower `hold_out.pictures`."
        )
    lots = {name: hashlib.sha256(f"{settings.seed} {name}".encode()).digest() for name in pictures}
    return set(sorted(lots, key=lots.__getitem__)[: settings.pictures])
