"""Names a source of objects with all that its output depends on."""

import zlib
from typing import Literal

from groundmt.settings.base import Settings
from groundmt.settings.stages import Detectron2Settings, VisionSettings

SourceName = Literal["detectron2", "detr", "boxes", "image", "siglip", "bottom_up", "pool5"]


class Extractor(Settings):
    """Stored with features and with the models trained on them, so that the two always agree."""

    name: SourceName
    model: str = ""
    size: int = 0
    objects: int
    detectron2: Detectron2Settings | None = None
    boxes_from: "Extractor | None" = None

    @classmethod
    def named(cls, name: SourceName, settings: VisionSettings) -> "Extractor":
        objects = 1 if name in ("image", "pool5") else settings.objects
        if name == "detr":
            return cls(
                name=name, model=settings.detr_model, size=settings.detr_size, objects=objects
            )
        if name in ("boxes", "image"):
            model, size = settings.resnet_model, settings.resnet_size
            return cls(name=name, model=model, size=size, objects=objects)
        rcnn = settings.detectron2 if name == "detectron2" else None
        return cls(name=name, objects=objects, detectron2=rcnn)

    @property
    def detector(self) -> "Extractor":
        """The one that finds the boxes."""
        return self.boxes_from or self

    def through_siglip(self, settings: VisionSettings) -> "Extractor":
        return Extractor(name="siglip", boxes_from=self, **settings.siglip.model_dump())


def shard_of(image: str, shards: int) -> int:
    return zlib.crc32(image.encode()) % shards
