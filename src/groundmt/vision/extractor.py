"""Names a source of objects with all that its output depends on."""

from typing import Literal, Self

from groundmt.settings.base import Settings
from groundmt.settings.stages import VisionSettings

SourceName = Literal["detr", "boxes", "image"]


class Extractor(Settings):
    """Stored with features and with the models trained on them, so that the two always agree."""

    name: SourceName
    model: str
    size: int
    objects: int

    @classmethod
    def named(cls, name: SourceName, settings: VisionSettings) -> Self:
        detr = name == "detr"
        return cls(
            name=name,
            model=settings.detr_model if detr else settings.resnet_model,
            size=settings.detr_size if detr else settings.resnet_size,
            objects=1 if name == "image" else settings.objects,
        )
