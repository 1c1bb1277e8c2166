"""Names a source of objects with all that its output depends on."""

import zlib

from groundmt.settings.base import Settings
from groundmt.vision.networks.rcnn_settings import Detectron2Settings


class Extractor(Settings):
    """A source of objects, with all that its output depends on.

    Stored with features and with the models trained on them, so that the two always agree.
    """

    name: str
    model: str = ""
    revision: str = ""
    """The hub's commit of `model`, once it has run."""
    size: int = 0
    objects: int
    one_per_name: bool = False
    nouns: tuple[tuple[str, int], ...] = ()
    """What `owl` is asked for, each with its count in the training captions."""
    detectron2: Detectron2Settings | None = None
    boxes_from: "Extractor | None" = None
    options: tuple[tuple[str, str | float], ...] = ()
    """By name, any other settings that change a detector's objects."""

    @property
    def detector(self) -> "Extractor":
        """The extractor that finds the boxes."""
        return self.boxes_from or self

    def differences(self, other: "Extractor") -> list[str]:
        """The fields in which they differ. A revision counts only where both have one."""
        names = [name for name, value in self if value != getattr(other, name)]
        if self.boxes_from and other.boxes_from:
            names = [name for name in names if name != "boxes_from"]
            names += self.boxes_from.differences(other.boxes_from)
        if not (self.revision and other.revision) and self.revision != other.revision:
            names.remove("revision")
        return names


def shard_of(image: str, shards: int) -> int:
    """The shard of a picture. It follows from its name, so other pictures do not move it."""
    return zlib.crc32(image.encode()) % shards
