"""The source `views`, which a filler looks at."""

from typing import Annotated, Any

from pydantic import Field

from groundmt.settings.base import Settings
from groundmt.vision.detectors.base import Detector
from groundmt.vision.extractor import Extractor

VIEWS = "views"


class ViewSettings(Settings):
    """What a [filler](filling.md) sees of a picture."""

    model: str = "google/siglip2-base-patch16-224"
    """Hub name or folder of a SigLIP model with its text encoder. Not one of the NaFlex sort."""
    grid: Annotated[int, Field(ge=0, le=8)] = 6
    """Beside the whole picture, it sees this many overlapping parts across, and as many down."""


class Views(Detector):
    """The whole picture and a grid of its parts, as vectors that can be compared with words."""

    note = "The picture and a {views.grid}×{views.grid} grid of parts are seen by {views.model}."
    network = "groundmt.vision.networks.views:ViewNetwork"
    finds_objects = False

    views: ViewSettings = ViewSettings()

    def stored(self) -> dict[str, Any]:
        return {"model": self.views.model, "objects": 1 + self.views.grid**2, "one_per_name": False}

    @classmethod
    def cpu_seconds(cls, extractor: Extractor) -> float:
        """The default model's time, for any grid, since all views share one pass of the network."""
        return 0.47
