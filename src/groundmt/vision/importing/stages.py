"""The stages that take one set's features from files made elsewhere, in place of its pictures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

import numpy as np

from groundmt.corpus.pictures.files import read_image_list
from groundmt.runtime import InputError, first_few, log
from groundmt.settings.shared import MissingPictures
from groundmt.storage.schemas.pictures import OBJECTS, Objects
from groundmt.vision.extractor import Extractor
from groundmt.vision.importing.arrays import read_padded_objects, read_pool5
from groundmt.vision.importing.bottom_up import BottomUpReader


def import_bottom_up(
    image_list: Path,
    objects: Path,
    extractor: Extractor,
    missing: MissingPictures,
    tsv: list[Path] | None = None,
    numbered_tsv: Path | None = None,
    labels: Path | None = None,
    attributes: Path | None = None,
) -> None:
    """Store a set's objects from TSV files.

    A line's id is its picture's name, with or without folder and suffix. In `numbered_tsv`, it is
    the picture's place in the image list.
    """
    listed, by_stem = read_image_list(image_list), defaultdict(list)
    if numbered_tsv:
        wanted = {str(number): image for number, image in enumerate(listed)}
    else:
        for image in sorted(set(listed)):
            by_stem[PurePosixPath(image).stem].append(image)
        # An id that fits several pictures stands for itself, and is refused if a line has it.
        wanted = {stem: own[0] if len(own) == 1 else stem for stem, own in by_stem.items()}
        wanted |= {image: image for image in listed}
    reader, absent = BottomUpReader(extractor, labels, attributes), set(listed)

    def rows() -> Iterator[Objects]:
        files = [numbered_tsv] if numbered_tsv else tsv or []
        for row in reader.read(files, wanted, numbered=bool(numbered_tsv)):
            if len(pictures := by_stem.get(row.image, [])) > 1 and row.image not in pictures:
                raise InputError(
                    f"The id {row.image} could be any of {first_few(pictures)}. Give those lines "
                    "the names that the image list has."
                )
            absent.discard(row.image)
            yield row
        if (cut := sorted(absent & reader.cut_lines.keys())) and missing == "error":
            raise InputError(
                f"{reader.cut_lines[cut[0]]} The files have no whole line for {first_few(cut)}. "
                "Add those lines, or set `missing: blank`."
            )
        if absent and missing == "error":
            hint = "" if numbered_tsv else " If the ids are line numbers, use `numbered_tsv`."
            raise InputError(
                f"The TSV files have no line for {first_few(sorted(absent))}. "
                f"Add those lines, or set `missing: blank`.{hint}"
            )
        log.info("%d pictures have no features", len(absent))

    _write(objects, rows(), extractor)


def import_padded_objects(
    array: Path, image_list: Path, objects: Path, extractor: Extractor, labels: Path | None = None
) -> None:
    """Store a set's objects from the OVC authors' array."""
    _write(objects, read_padded_objects(array, image_list, extractor, labels), extractor)


def import_pool5(array: Path, image_list: Path, objects: Path, extractor: Extractor) -> None:
    """Store a set's whole-image vectors."""
    _write(objects, read_pool5(array, image_list), extractor)


def _write(objects: Path, rows: Iterable[Objects], extractor: Extractor) -> None:
    """Check and store the pictures one at a time. A repeated picture keeps its first row."""
    seen, widths = set(), set()
    with OBJECTS.writing(objects, extractor=extractor) as append:
        for row in rows:
            if row.image in seen:
                continue
            seen.add(row.image)
            if row.labels:
                widths.add(len(row.features) // len(row.labels))
            if len(widths) > 1:
                raise InputError(f"{row.image}: the features differ in width: {sorted(widths)}.")
            if not (np.abs(row.features) <= np.finfo(np.float16).max).all():
                raise InputError(f"{row.image}: a feature is not a number that float16 can hold.")
            values = row._replace(features=np.asarray(row.features, np.float16))._asdict()
            append({column: [value] for column, value in values.items()})
    log.info("Imported %d pictures", len(seen))
