"""The stage that writes a set as parallel files, and splits others off it."""

from collections.abc import Sequence
from pathlib import Path

from groundmt.corpus.drawn_splits import SplitArchive
from groundmt.corpus.formats.header import FileLayout
from groundmt.corpus.formats.reading import CorpusRow, read_corpus_file
from groundmt.corpus.pictures.files import read_image_list
from groundmt.corpus.sentence_files import read_sentences
from groundmt.corpus.settings import SplittingSettings
from groundmt.corpus.splitting import split_rows
from groundmt.runtime import log
from groundmt.settings.base import Settings
from groundmt.storage.files import require_equal_lengths, write_lines


class ParallelFiles(Settings):
    """The parallel files of one set, with the source first."""

    texts: list[Path]
    image_list: Path | None


def lay_out(
    given: ParallelFiles | Path,
    layout: FileLayout,
    laid_out: list[tuple[str, ParallelFiles]],
    splitting: SplittingSettings | None = None,
    archive: SplitArchive | None = None,
    folders: Sequence[Path] = (),
) -> None:
    """Write the given set to the first files of `laid_out`, less the sets that follow there.

    The `archive` remembers which pairs those have, and `folders` hold their pictures.
    """
    if isinstance(given, Path):
        rows, notes = read_corpus_file(given, layout)
        for note in notes:
            log.warning("%s", note)
    else:
        rows = read_parallel(given)
    parts = [rows]
    if splitting and archive:
        parts = split_rows(rows, [split for split, _ in laid_out[1:]], splitting, archive, folders)
    for (split, files), part in zip(laid_out, parts, strict=True):
        log.info("%s: %d sentences", split, len(part))
        write_parallel(files, part)


def adopt_laid_out(
    laid_out: dict[str, ParallelFiles], splitting: SplittingSettings, archive: SplitArchive
) -> None:
    """Remember the split that these files hold, before they are written anew."""
    sets = {}
    for split, files in laid_out.items():
        texts, images = [file for file in files.texts if file.exists()], files.image_list
        if texts[:2] == files.texts[:2]:
            images = images if images and images.exists() else None
            sets[split] = read_parallel(ParallelFiles(texts=texts, image_list=images))
    if sets:
        archive.adopt(sets, splitting)


def write_parallel(files: ParallelFiles, rows: list[CorpusRow]) -> None:
    """Write one set's rows."""
    for column, file in enumerate(files.texts):
        write_lines(file, (row.texts[column] for row in rows))
    if files.image_list:
        write_lines(files.image_list, (row.image for row in rows))


def read_parallel(files: ParallelFiles) -> list[CorpusRow]:
    """Read one set's rows."""
    texts = {path: read_sentences(path) for path in files.texts}
    listed = {files.image_list: read_image_list(files.image_list)} if files.image_list else {}
    require_equal_lengths(texts | listed)
    rows = list(zip(*(texts[path] for path in files.texts), strict=True))
    images = next(iter(listed.values()), [""] * len(rows))
    return [CorpusRow(list(row), image) for row, image in zip(rows, images, strict=True)]
