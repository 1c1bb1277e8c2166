"""The stages that take features made elsewhere in place of pictures."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path, PurePosixPath

import numpy as np

from groundmt.artifacts import OBJECTS, Objects
from groundmt.corpus.pictures import read_image_list
from groundmt.errors import InputError
from groundmt.progress import examples, log
from groundmt.settings.stages import MissingPictures
from groundmt.vision.bottom_up import BottomUpReader
from groundmt.vision.extractor import Extractor, shard_of


def import_bottom_up(
    tsv: list[Path],
    image_lists: list[Path],
    shards: list[Path],
    extractor: Extractor,
    missing: MissingPictures,
    labels: Path | None = None,
    attributes: Path | None = None,
) -> None:
    """A line's id is its picture's name, with or without folder and suffix."""
    images = {image for path in image_lists for image in read_image_list(path)}
    wanted = {PurePosixPath(image).stem: image for image in sorted(images)}
    wanted |= {image: image for image in images}
    reader = BottomUpReader(extractor.objects, labels, attributes)

    def rows() -> Iterator[Objects]:
        for path in tsv:
            for row in reader.read(path, wanted):
                images.discard(row.image)
                yield row
        if images and missing == "error":
            raise InputError(
                f"The TSV files have no line for {examples(sorted(images))}. "
                "Add those lines, or set `missing: blank`."
            )
        log.info("%d pictures have no features", len(images))

    _write_shards(shards, rows(), extractor)


def import_pool5(
    arrays: list[Path], image_lists: list[Path], shards: list[Path], extractor: Extractor
) -> None:
    """Each split has an array with a row for each line of its image list."""
    rows = (row for split in zip(arrays, image_lists, strict=True) for row in _pool5(*split))
    _write_shards(shards, rows, extractor)


def _pool5(array: Path, image_list: Path) -> Iterator[Objects]:
    try:
        vectors = np.lib.format.open_memmap(array, mode="r")
    except (OSError, ValueError) as error:
        raise InputError(f"{array} is not a .npy file of numbers: {error}") from error
    images = read_image_list(image_list)
    if vectors.dtype.kind != "f" or vectors.shape[:-1] != (len(images),):
        raise InputError(
            f"{array} must hold one vector of floats for each of the {len(images)} lines of "
            f"{image_list}, but holds {vectors.dtype} of shape {vectors.shape}."
        )
    for image, vector in zip(images, vectors, strict=True):
        yield Objects(image, ["image"], [None], [1.0], [[0.0, 0.0, 1.0, 1.0]], vector)


def _write_shards(shards: list[Path], rows: Iterable[Objects], extractor: Extractor) -> None:
    """The features pass through one picture at a time. Of a repeated picture, the first stays."""
    seen, widths = set(), set()
    with ExitStack() as files:
        appenders = [files.enter_context(OBJECTS.writing(s, extractor=extractor)) for s in shards]
        for row in rows:
            if row.image in seen:
                continue
            seen.add(row.image)
            widths.add(len(row.features) // len(row.labels))
            if len(widths) > 1:
                raise InputError(f"{row.image}: the features differ in width: {sorted(widths)}.")
            if not (np.abs(row.features) <= np.finfo(np.float16).max).all():
                raise InputError(f"{row.image}: a feature is not a number that float16 can hold.")
            values = row._replace(features=np.asarray(row.features, np.float16))._asdict()
            append = appenders[shard_of(row.image, len(shards))]
            append({column: [value] for column, value in values.items()})
    log.info("Imported %d pictures", len(seen))
