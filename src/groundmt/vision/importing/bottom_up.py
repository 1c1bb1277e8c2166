"""Reads the TSV files of bottom-up attention (Anderson et al. 2018): one picture a line.

The original has six columns and no labels. LXMERT's has ten, with ids of labels and attributes.
"""

from base64 import b64decode
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from groundmt.runtime import InputError
from groundmt.storage.files import read_lines, stream_lines
from groundmt.storage.schemas.pictures import Objects
from groundmt.vision.extractor import Extractor
from groundmt.vision.selection import keep_objects

_LAYOUTS = {
    6: ("id", "width", "height", "count", "boxes", "features"),
    10: (
        "id", "height", "width", "labels", "scores", "attributes", "attribute_scores", "count",
        "boxes", "features",
    ),
}  # fmt: skip
_HEADERS = "image_id", "img_id"
MIN_ATTRIBUTE_SCORE = 0.1
"""As in the detector's own demo."""


class BottomUpReader:
    """Reads the files with one extractor's limits, and the vocabularies of their ids."""

    def __init__(self, extractor: Extractor, labels: Path | None, attributes: Path | None) -> None:
        if extractor.one_per_name and not labels:
            raise InputError("`vision.one_per_name` needs the objects' names: `bottom_up.labels`.")
        self._extractor = extractor
        self._labels, self._attributes = read_vocabulary(labels), read_vocabulary(attributes)

    def read(
        self, tsv: Path, wanted: Mapping[str, str], numbered: bool = False
    ) -> Iterator[Objects]:
        """Yield the objects of the wanted pictures.

        `wanted` maps an id in the file to its picture's name. Other lines are not decoded.

        A `numbered` file may have no others. Every set has a line 0, so they are the only sign that
        the file is another set's.
        """
        for number, line in enumerate(stream_lines(tsv), 1):
            fields = line.split("\t")
            if not line or fields[0] in _HEADERS:
                continue
            try:
                if len(fields) not in _LAYOUTS:
                    raise ValueError(f"it has {len(fields)} columns, not 6 or 10")
                row = dict(zip(_LAYOUTS[len(fields)], fields, strict=True))
                if row["id"] in wanted:
                    yield self._most_confident(wanted[row["id"]], row)
                elif numbered:
                    raise InputError(
                        f"{tsv}, line {number} has the id {row['id']!r}, but the ids of this set "
                        f"run from 0 to {len(wanted) - 1}. Is it the file of another set?"
                    )
            except ValueError as error:
                raise InputError(
                    f"{tsv}, line {number} is not a line of bottom-up features: {error}."
                ) from error

    def _most_confident(self, image: str, row: Mapping[str, str]) -> Objects:
        """A line's most confident objects. With no scores, the file's order stands."""
        count, size = int(row["count"]), [float(row["width"]), float(row["height"])]
        if count < 1 or not all(side > 0 for side in size):
            raise ValueError("its size and its number of boxes must be positive")

        def column(name: str, dtype: str, width: int = 1) -> NDArray[Any]:
            if name not in row:
                raise ValueError(f"it has no {name}, so leave out `bottom_up.{name}`")
            return np.frombuffer(b64decode(row[name], validate=True), dtype).reshape(count, width)

        all_boxes, all_features = column("boxes", "<f4", 4), column("features", "<f4", -1)
        if not (all_features.size and np.isfinite(all_boxes).all()):
            raise ValueError("it has no features, or a box that is not four numbers")
        scores = column("scores", "<f4")[:, 0] if "scores" in row else np.ones(count)
        order, labels = np.argsort(-scores, kind="stable"), [""] * count
        if self._labels:
            labels = _names(column("labels", "<i8")[order, 0], self._labels)
        places = keep_objects(labels, self._extractor)
        kept, labels = order[places], [labels[place] for place in places]
        attributes: list[str | None] = [None] * len(kept)
        if self._attributes:
            names = _names(column("attributes", "<i8")[kept, 0], self._attributes)
            sure = column("attribute_scores", "<f4")[kept, 0] > MIN_ATTRIBUTE_SCORE
            attributes = [
                name if is_sure else None for name, is_sure in zip(names, sure, strict=True)
            ]
        boxes = (all_boxes[kept] / (size * 2)).clip(0, 1).tolist()
        features = all_features[kept].ravel()
        return Objects(image, labels, attributes, scores[kept].tolist(), boxes, features)


def read_vocabulary(path: Path | None) -> list[str]:
    """Visual Genome's names, one a line. Of synonyms with commas between them, the first counts."""
    return [line.split(",")[0] for line in read_lines(path)] if path else []


def _names(ids: NDArray[np.int64], vocabulary: list[str]) -> list[str]:
    if outside := [index for index in ids.tolist() if not 0 <= index < len(vocabulary)]:
        raise ValueError(f"the id {outside[0]} is outside a vocabulary of {len(vocabulary)}")
    return [vocabulary[index] for index in ids]
