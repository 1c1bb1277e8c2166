"""The sources `image` and `boxes`: ResNet's features of regions that need no detecting."""

from typing import Annotated, Any

from pydantic import Field

from groundmt.storage.paths import Inputs, Paths
from groundmt.vision.detectors.base import ONE_OBJECT, Detector, photo_cost
from groundmt.vision.extractor import Extractor


class _ResNetSource(Detector):
    resnet_model: str = "microsoft/resnet-50"
    """Hub name or folder of the network behind `boxes` and the whole-image vector."""
    resnet_size: Annotated[int, Field(ge=32)] = 224
    """A picture's shorter side is reduced to this for that network."""

    def stored(self) -> dict[str, Any]:
        return {"model": self.resnet_model, "size": self.resnet_size}

    @classmethod
    def cpu_seconds(cls, extractor: Extractor) -> float:
        return photo_cost(0.16, extractor.size)


class WholeImage(_ResNetSource):
    """The whole picture's vector, as its only object."""

    network = "groundmt.vision.networks.resnet:WholeImageNetwork"
    finds_objects = False

    def stored(self) -> dict[str, Any]:
        return super().stored() | ONE_OBJECT


class GoldBoxSource(_ResNetSource):
    """The boxes that people drew for Entities."""

    note = "Objects are gold boxes, which makes their rows an upper bound."
    network = "groundmt.vision.networks.resnet:GoldBoxNetwork"

    def inputs(self, paths: Paths) -> Inputs:
        return {"gold_boxes": paths.gold_boxes}
