"""The source `DETECTOR.siglip`."""

from typing import Annotated, Any

from pydantic import Field

from groundmt.settings.base import Count, Settings
from groundmt.vision.detectors.base import Detector
from groundmt.vision.extractor import Extractor


class SiglipSettings(Settings):
    """The features of `regions: siglip`."""

    model: str = "google/siglip-base-patch16-224"
    """Hub name or folder of a SigLIP model."""
    size: Annotated[int, Field(ge=32)] = 160
    """A picture is squeezed into a square of this side."""
    objects: Count = 4
    """How many of the detector's most confident objects are kept."""


class Siglip(Detector):
    """Another detector's objects, with SigLIP's features in place of their own."""

    note = "Their features are from {siglip.model} in {systems}."
    network = "groundmt.vision.networks.siglip:SiglipNetwork"
    finds_objects, needs_boxes = False, True
    cheaper = "a smaller `vision.siglip.size`"

    siglip: SiglipSettings = SiglipSettings()

    def stored(self) -> dict[str, Any]:
        """All its settings. Which objects are kept was the other detector's choice."""
        return {**dict(self.siglip), "one_per_name": False}

    @classmethod
    def cpu_seconds(cls, extractor: Extractor) -> float:
        """The cost grows with the number of patches."""
        return 0.3 * (extractor.size / 160) ** 2
