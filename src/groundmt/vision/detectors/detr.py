"""The detector `detr`."""

from typing import Annotated, Any

from pydantic import Field

from groundmt.vision.detectors.base import Detector, photo_cost
from groundmt.vision.extractor import Extractor


class Detr(Detector):
    """DETR, which knows COCO's 80 classes."""

    note = "Objects are detected by {detr_model}."
    network = "groundmt.vision.networks.detr:DetrNetwork"
    cheaper = "a smaller `vision.detr_size`"

    detr_model: str = "facebook/detr-resnet-50"
    """Hub name or folder of the `detr` detector."""
    detr_size: Annotated[int, Field(ge=32)] = 800
    """A picture's shorter side is reduced to this for DETR."""

    def stored(self) -> dict[str, Any]:
        return {"model": self.detr_model, "size": self.detr_size}

    @classmethod
    def cpu_seconds(cls, extractor: Extractor) -> float:
        return photo_cost(0.25, extractor.size)
