"""The settings of Faster R-CNN, which are also stored with its objects."""

from typing import Annotated

from pydantic import Field

from groundmt.settings.base import Count, Settings


class Detectron2Settings(Settings):
    """The `detectron2` detector: any Faster R-CNN with a C4 head, Visual Genome's included."""

    config: str = "COCO-Detection/faster_rcnn_R_101_C4_3x.yaml"
    """A config file, or its name in detectron2's model zoo."""
    weights: str | None = None
    """A weights file; else the model zoo's are downloaded."""
    classes: str | None = None
    """A file with one class name a line; else the names of the config's training set."""
    attributes: str | None = None
    """A file with one attribute a line, for a detector that has an attribute head."""
    threshold: Annotated[float, Field(ge=0, le=1)] = 0.0
    """The lowest score of an object. At 0, every picture gets as many as are asked for."""
    proposals: Count | None = 100
    """The most regions classified in a picture. With null, the config's: 1,000 in the model zoo."""
