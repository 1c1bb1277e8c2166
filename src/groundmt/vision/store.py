"""Random access to the objects of many pictures, without holding their features in memory."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groundmt.runtime import InputError
from groundmt.storage.schemas.pictures import OBJECTS, Objects
from groundmt.vision.extractor import Extractor

_PICTURES_READ_AT_ONCE = 64


@dataclass(frozen=True, slots=True)
class SpooledFeatures:
    """A picture's features in a temporary file, which each `np.asarray` reads anew.

    The pages of a memory map would count as the job's memory.
    """

    file: IO[bytes]
    offset: int
    shape: tuple[int, int]

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: object = None, copy: bool | None = None) -> NDArray[np.float16]:
        features = np.empty(self.shape, np.float16)
        os.preadv(self.file.fileno(), [features.data], self.offset)
        return features


Features = NDArray[np.float16] | SpooledFeatures
"""[objects, width]"""


class Scene(NamedTuple):
    """What a model sees of a picture."""

    labels: list[str]
    features: Features


BLANK = Scene([], np.zeros((0, 0), np.float16))


def extractor_of(shard: Path) -> Extractor:
    """The extractor that made a file of objects."""
    return Extractor.parse(OBJECTS.about(shard).get("extractor"), shard)


def read_scenes(shards: Sequence[Path], images: Set[str] | None = None) -> dict[str, Scene]:
    """Each picture's scene. Name the `images` that are needed, since decoding takes long."""
    return spool_scenes(row for shard in shards for row in stream_objects(shard, images))


def spool_scenes(rows: Iterable[Objects]) -> dict[str, Scene]:
    """Each picture's scene, with the features in a temporary file that lives as long as they do."""
    file, scenes = tempfile.TemporaryFile(), {}  # noqa: SIM115
    for row in rows:
        scenes[row.image] = BLANK
        if objects := len(row.labels):
            shape = objects, len(row.features) // objects
            if not 0 < shape[0] * shape[1] == len(row.features):
                raise InputError(f"{row.image}: its stored features do not match its objects.")
            scenes[row.image] = Scene(row.labels, SpooledFeatures(file, file.tell(), shape))
            file.write(row.features.tobytes())
    file.flush()
    return scenes


def read_column(shards: Sequence[Path], column: str) -> dict[str, Any]:
    """One of the small columns, by picture. The features are not read."""
    tables = (OBJECTS.table(shard, ["image", column]) for shard in shards)
    return {row["image"]: row[column] for table in tables for row in table.to_pylist()}


def stream_objects(shard: Path, images: Set[str] | None = None) -> Iterator[Objects]:
    """Yield a file's pictures one at a time: all of them, or the named ones."""
    if images is None:
        batches = OBJECTS.batches(shard, _PICTURES_READ_AT_ONCE)
    else:
        batches = OBJECTS.batches_holding(shard, images, _PICTURES_READ_AT_ONCE)
    for batch in batches:
        rows = batch.drop_columns("features").to_pylist()
        for row, features in zip(rows, batch["features"], strict=True):
            if images is None or row["image"] in images:
                yield Objects(**row, features=features.values.to_numpy())


def scenes_of(shards: Sequence[Path] | None, images: Sequence[str | None]) -> list[Scene]:
    """The scene of each of these pictures. One that the shards lack is blank."""
    found = read_scenes(shards or [], {image for image in images if image})
    return [found.get(image or "", BLANK) for image in images]
