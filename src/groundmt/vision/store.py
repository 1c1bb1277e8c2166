"""Random access to the objects of many pictures, without holding their features in memory."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groundmt.artifacts import OBJECTS, Objects
from groundmt.vision.extractor import Extractor

_PICTURES_READ_AT_ONCE = 64


class Scene(NamedTuple):
    """What a model sees of a picture."""

    labels: list[str]
    features: NDArray[np.float16]
    """[objects, width]"""


BLANK = Scene([], np.zeros((0, 0), np.float16))


def extractor_of(shard: Path) -> Extractor:
    return Extractor.parse(OBJECTS.about(shard)["extractor"], shard)


def read_scenes(shards: Sequence[Path]) -> dict[str, Scene]:
    return map_scenes(row for shard in shards for row in _stream(shard))


def map_scenes(rows: Iterable[Objects]) -> dict[str, Scene]:
    """Each picture's scene, with its features as a view of one memory-mapped temporary file."""
    places, written = {}, 0
    with tempfile.TemporaryFile() as file:
        for row in rows:
            places[row.image] = row.labels, slice(written, written + len(row.features))
            file.write(row.features.tobytes())
            written += len(row.features)
        file.flush()
        features = np.memmap(file, np.float16, mode="c") if written else BLANK.features
    return {
        image: Scene(labels, features[place].reshape(len(labels), -1)) if labels else BLANK
        for image, (labels, place) in places.items()
    }


def read_column(shards: Sequence[Path], column: str) -> dict[str, Any]:
    """One of the small columns, by picture. The features are not read."""
    tables = [OBJECTS.table(shard, ["image", column]).to_pydict() for shard in shards]
    return {
        image: value
        for table in tables
        for image, value in zip(table["image"], table[column], strict=True)
    }


def _stream(shard: Path) -> Iterator[Objects]:
    for batch in OBJECTS.batches(shard, _PICTURES_READ_AT_ONCE):
        rows = batch.drop_columns("features").to_pylist()
        for row, features in zip(rows, batch["features"], strict=True):
            yield Objects(**row, features=features.values.to_numpy())
