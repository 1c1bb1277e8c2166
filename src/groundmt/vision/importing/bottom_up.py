"""Reads the TSV files of bottom-up attention (Anderson et al. 2018): one picture a line.

The original has six columns and no labels. LXMERT's has ten, with ids of labels and attributes.
"""

import re
from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from groundmt.runtime import InputError, log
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
"""The threshold of the detector's own demo."""
_LINES_FOR_WIDTH = 8


class _CutLineError(ValueError):
    """A line ends too early, as where the job that wrote the file was stopped and resumed."""


class BottomUpReader:
    """Reads the files with one extractor's limits, and the vocabularies of their ids."""

    def __init__(self, extractor: Extractor, labels: Path | None, attributes: Path | None) -> None:
        if extractor.one_per_name and not labels:
            raise InputError("`vision.one_per_name` needs the objects' names: `bottom_up.labels`.")
        self._extractor = extractor
        self._labels, self._attributes = read_vocabulary(labels), read_vocabulary(attributes)
        self.cut_lines: dict[str, str] = {}
        """The error message for each picture whose line is truncated."""

    def read(
        self, files: Sequence[Path], wanted: Mapping[str, str], numbered: bool = False
    ) -> Iterator[Objects]:
        """Yield the objects of the wanted pictures, skipping truncated lines.

        `wanted` maps an id in the files to its picture's name. Other lines are not decoded. In a
        `numbered` file they are an error, as the only sign that the file is another set's.
        """
        found = (line for tsv in files for line in self._decoded(tsv, wanted, numbered))
        # A truncated line may still decode, but its features are then too narrow.
        first = list(islice(found, _LINES_FOR_WIDTH))
        width = max((_width(row) for _, row in first), default=0)
        for place, row in chain(first, found):
            if _width(row) < width:
                self._note_cut(row.image, place, f"its features differ in width from {width}")
            else:
                yield row

    def _decoded(
        self, tsv: Path, wanted: Mapping[str, str], numbered: bool
    ) -> Iterator[tuple[str, Objects]]:
        for number, line in enumerate(stream_lines(tsv), 1):
            fields, place = line.split("\t"), f"{tsv}, line {number}"
            if not line or fields[0] in _HEADERS:
                continue
            if len(fields) == 1 and re.search("[ ,;]", line):  # The file has another delimiter.
                raise InputError(_message(place, f"it has {len(fields)} columns, not 6 or 10"))
            if fields[0] in wanted:
                image = wanted[fields[0]]
                try:
                    yield place, self._most_confident(image, _whole_row(fields))
                except _CutLineError as error:
                    self._note_cut(image, place, error)
                except ValueError as error:
                    raise InputError(_message(place, error)) from error
            elif numbered:
                raise InputError(
                    f"{place} has the id {fields[0]!r}, but the ids of this set run from 0 to "
                    f"{len(wanted) - 1}. Is it the file of another set?"
                )

    def _note_cut(self, image: str, place: str, reason: object) -> None:
        self.cut_lines[image] = _message(place, reason)
        log.warning("%s It is taken for a cut copy, and skipped.", self.cut_lines[image])

    def _most_confident(self, image: str, row: Mapping[str, str]) -> Objects:
        """A line's most confident objects. With no scores, they keep the file's order."""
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


def _whole_row(fields: list[str]) -> dict[str, str]:
    """A line's fields by name. Raise `_CutLineError` if the line is truncated."""
    if len(fields) not in _LAYOUTS:
        raise _CutLineError(f"it has {len(fields)} columns, not 6 or 10")
    row = dict(zip(_LAYOUTS[len(fields)], fields, strict=True))
    if not row["count"].isdecimal():
        raise _CutLineError("it has no number of boxes")
    size = len(row["features"].rstrip("=")) * 3 // 4
    if len(row["features"]) % 4 or size % (4 * max(1, int(row["count"]))):
        raise _CutLineError("its features are not a whole number for each box")
    return row


def _width(row: Objects) -> int:
    return len(row.features) // len(row.labels)


def _message(place: str, reason: object) -> str:
    return f"{place} is not a line of bottom-up features: {reason}."


def read_vocabulary(path: Path | None) -> list[str]:
    """Visual Genome's names, one a line. Of a line's comma-separated synonyms, the first counts."""
    return [line.split(",")[0] for line in read_lines(path)] if path else []


def _names(ids: NDArray[np.int64], vocabulary: list[str]) -> list[str]:
    if outside := [index for index in ids.tolist() if not 0 <= index < len(vocabulary)]:
        raise ValueError(f"the id {outside[0]} is outside a vocabulary of {len(vocabulary)}")
    return [vocabulary[index] for index in ids]
