"""Reads features from .npy files that have an entry for each line of a set's image list."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from groundmt.corpus.pictures.files import read_image_list
from groundmt.runtime import InputError
from groundmt.storage.files import normalized, read_lines, require_equal_lengths
from groundmt.storage.schemas.pictures import Objects
from groundmt.vision.extractor import Extractor
from groundmt.vision.selection import keep_objects

_RES5_WIDTH = 2048
_NO_BOX = [0.0, 0.0, 0.0, 0.0]


def read_pool5(array: Path, image_list: Path) -> Iterator[Objects]:
    """Whole-image vectors, [lines, width], each as its picture's only object."""
    for image, vector in zip(*_open(array, image_list, "one vector", axes=2), strict=True):
        yield Objects(image, ["image"], [None], [1.0], [[0.0, 0.0, 1.0, 1.0]], vector)


def read_padded_objects(
    array: Path, image_list: Path, extractor: Extractor, labels: Path | None
) -> Iterator[Objects]:
    """Read the OVC authors' [lines, objects, width], in which rows of zeros are padding.

    The objects keep the file's order. They get no boxes, since the authors give those in pixels
    and do not store the pictures' sizes.
    """
    if extractor.one_per_name and not labels:
        raise InputError("`vision.one_per_name` needs the objects' names: `bottom_up.npy_labels`.")
    images, pictures = _open(array, image_list, "one matrix", axes=3)
    if pictures.shape[2] == _RES5_WIDTH + 2:  # The authors' code drops these two columns too.
        pictures = pictures[:, :, :_RES5_WIDTH]
    records = _records(labels) if labels else []
    if labels:
        require_equal_lengths({image_list: images, labels: records})
    for row, (image, padded) in enumerate(zip(images, pictures, strict=True)):
        features = padded[padded.any(1)]
        names = _names(*records[row], len(features)) if labels else [""] * len(features)
        # A name is the class, after its attribute if it has one: "young man".
        parts = [name.rpartition(" ") for name in names]
        kept = keep_objects((label for _, _, label in parts), extractor)
        yield Objects(
            image,
            labels=[parts[place][2] for place in kept],
            attributes=[parts[place][0] or None for place in kept],
            scores=[1.0] * len(kept),
            boxes=[_NO_BOX] * len(kept),
            features=features[kept].ravel(),
        )


def _open(array: Path, image_list: Path, entry: str, axes: int) -> tuple[list[str], NDArray[Any]]:
    try:
        values = np.lib.format.open_memmap(array, mode="r")
    except (OSError, ValueError) as error:
        raise InputError(f"{array} is not a .npy file of numbers: {error}") from error
    images = read_image_list(image_list)
    if values.dtype.kind != "f" or values.ndim != axes or len(values) != len(images):
        raise InputError(
            f"{array} must hold {entry} of floats for each of the {len(images)} lines of "
            f"{image_list}, but holds {values.dtype} of shape {values.shape}."
        )
    return images, values


def _records(labels: Path) -> list[tuple[str, str]]:
    """The lines that are not blank, each with its place for a message."""
    numbered = enumerate(read_lines(labels), 1)
    return [(line, f"{labels}, line {number}") for number, line in numbered if line.strip()]


def _names(line: str, place: str, count: int) -> list[str]:
    try:
        given = json.loads(line)["obj_category"]
        names = list(map(normalized, given.split("||") if isinstance(given, str) else given))
    except (ValueError, LookupError, TypeError):
        raise InputError(f'{place} must be JSON like {{"obj_category": ["young man"]}}.') from None
    if len(names) != count:
        raise InputError(f"{place} names {len(names)} objects, but the array has {count} there.")
    return names
