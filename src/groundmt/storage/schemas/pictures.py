"""Artifacts of pictures: their files, their gold boxes, and the objects found in them."""

from typing import Annotated, Any, NamedTuple

import pyarrow as pa

from groundmt.storage.artifact import Artifact, Box


class Picture(NamedTuple):
    """A picture that a sentence names, and the file that was found for it."""

    image: str
    file: str | None
    """Relative to the folder of pictures that holds it; None if missing or damaged."""
    sha256: str | None


PICTURES = Artifact("pictures", Picture)


class GoldBoxes(NamedTuple):
    """The boxes that Entities has for a picture, each with its category."""

    image: str
    categories: list[str]
    boxes: list[Box]


GOLD_BOXES = Artifact("gold_boxes", GoldBoxes)


class NounCount(NamedTuple):
    """A name that an open-vocabulary detector is asked for."""

    noun: str
    occurrences: int
    """How often the noun occurs in the training captions."""


NOUNS = Artifact("nouns", NounCount)


class Objects(NamedTuple):
    """A picture's objects, the most confident first."""

    image: str
    labels: list[str]
    attributes: list[str | None]
    scores: list[float]
    boxes: list[Box]
    features: Annotated[Any, pa.list_(pa.float16())]
    """Float16, [objects × width], flattened."""


OBJECTS = Artifact("objects", Objects, group_rows=4)
