"""The sources `DETECTOR.siglip` and `siglip_image`."""

from typing import Annotated, Any

from pydantic import Field

from groundmt.settings.base import Count, Settings
from groundmt.vision.detectors.base import ONE_OBJECT, Detector
from groundmt.vision.extractor import Extractor

SIGLIP_IMAGE = "siglip_image"


class SiglipSettings(Settings):
    """The features of `regions: siglip` and `regions: siglip_image`."""

    model: str = "google/siglip-base-patch16-224"
    """Hub name or folder of a SigLIP model."""
    size: Annotated[int, Field(ge=32)] = 160
    """A picture is squeezed into a square of this side."""
    objects: Count = 4
    """How many of the detector's most confident objects are kept."""


class _SiglipSource(Detector):
    finds_objects = False
    cheaper = "a smaller `vision.siglip.size`"

    siglip: SiglipSettings = SiglipSettings()

    @classmethod
    def cpu_seconds(cls, extractor: Extractor) -> float:
        return 0.3 * (extractor.size / 160) ** 2


class Siglip(_SiglipSource):
    """Another detector's objects, with SigLIP's features in place of their own."""

    note = "Their features are from {siglip.model} in {systems}."
    network = "groundmt.vision.networks.siglip:SiglipNetwork"
    needs_boxes = True

    def stored(self) -> dict[str, Any]:
        """The SigLIP settings. `one_per_name` is off, since the first detector has applied it."""
        return {**dict(self.siglip), "one_per_name": False}


class SiglipImage(_SiglipSource):
    """SigLIP's vector of the whole picture, as its only object. It shows what the boxes add."""

    note = "The whole picture alone is seen by {siglip.model} in {systems}."
    network = "groundmt.vision.networks.siglip:SiglipImageNetwork"

    def stored(self) -> dict[str, Any]:
        return dict(self.siglip) | ONE_OBJECT
