"""The detector `owl`. `vision/nouns.py` chooses the names that it looks for."""

from typing import Annotated, Any

from pydantic import Field, StringConstraints

from groundmt.settings.base import Count, Settings
from groundmt.storage.paths import Inputs, Paths
from groundmt.vision.detectors.base import Detector
from groundmt.vision.extractor import Extractor

Noun = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class OwlSettings(Settings):
    """The `owl` detector: OWL-ViT, asked for the nouns of the training captions."""

    model: str = "google/owlvit-base-patch32"
    """Hub name or folder of an OWL-ViT model."""
    size: Annotated[int, Field(ge=64, multiple_of=32)] = 768
    """A picture is squeezed into a square of this side, a multiple of 32."""
    nouns: Count = 400
    """How many of the most frequent nouns it is asked for."""
    words: Annotated[tuple[Noun, ...], Field(min_length=1)] | None = None
    """The English nouns to choose from; else those of Entities, or without that our own list."""


class Owl(Detector):
    """OWL-ViT, which looks for whatever names it is given."""

    note = "Objects are detected by {owl.model} at {owl.size} px, among up to {owl.nouns} nouns."
    network = "groundmt.vision.networks.owl:OwlNetwork"
    cheaper = "a smaller `vision.owl.size`, `detector: detr`"

    owl: OwlSettings = OwlSettings()

    def stored(self) -> dict[str, Any]:
        """The model and size, and `one_per_name`, which is true for this detector unless set."""
        one_per_name = self.one_per_name is not False
        return {"model": self.owl.model, "size": self.owl.size, "one_per_name": one_per_name}

    def inputs(self, paths: Paths) -> Inputs:
        return {"nouns": paths.nouns}

    def reads_entities(self) -> bool:
        return not self.owl.words

    @classmethod
    def cpu_seconds(cls, extractor: Extractor) -> float:
        return 0.37 * (extractor.size / 384) ** 2
