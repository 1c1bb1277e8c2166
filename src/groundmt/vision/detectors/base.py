"""The interface of a source of objects. The Snakefile reads this, so it loads no network."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from groundmt.corpus.locations import CorpusLocations
from groundmt.corpus.settings import CorpusSettings
from groundmt.settings.base import Count, Settings
from groundmt.storage.paths import Inputs, Paths
from groundmt.vision.extractor import Extractor

ONE_OBJECT = {"objects": 1, "one_per_name": False}
"""The `Extractor` fields of a source that gives one vector for the whole picture."""


class Detector(Settings):
    """A source of objects. Its fields are its keys under `vision` in the config."""

    network: ClassVar[str] = ""
    """The `RegionSource` as "module:Class", built from an extractor, a device and the `inputs`."""
    finds_objects: ClassVar[bool] = True
    """Whether `detector` may name this source. The others are chosen by `network.regions`."""
    needs_boxes: ClassVar[bool] = False
    """Whether this source computes new features for the objects of another detector."""
    environment: ClassVar[str] = "torch"
    """The conda environment in envs/, named after the library that the source needs."""
    note: ClassVar[str] = ""
    """The note under a table. It may name settings, and `{systems}` for the systems that use it."""
    cheaper: ClassVar[str] = ""
    """What a user can change if detection would take too long."""

    objects: Count = 20
    """Objects kept for each picture."""
    one_per_name: bool | None = None
    """Keep only the most confident object of each name. If not set, only `owl` does."""

    def stored(self) -> dict[str, Any]:
        """The fields of `Extractor` that the settings decide. A hub `model` is downloaded."""
        return {}

    def inputs(self, paths: Paths) -> Inputs:
        """The artifacts that detection needs beside the pictures."""
        return {}

    def own_files(self) -> list[str]:
        """The user's files that the settings name, apart from the folder of a `model`."""
        return []

    def reads_entities(self) -> bool:
        """Whether the `inputs` are made from Entities, if the corpus has it."""
        return False

    def note_fields(self, corpus: CorpusSettings) -> dict[str, Any]:
        """The values for the placeholders in `note`."""
        return dict(self)

    @classmethod
    def cpu_seconds(cls, extractor: Extractor) -> float:
        """The rough time for one picture on one core, as `benchmarks/detectors.py` measures it."""
        return 0.0

    @classmethod
    def require_runnable(cls, extractor: Extractor) -> None:
        """Raise an error if this process cannot run the detector on a user's new pictures."""


class Importer(Detector, ABC):
    """A source whose features were made elsewhere, so that it needs no pictures."""

    @abstractmethod
    def stage(self, corpus: CorpusSettings, missing: str) -> tuple[str, dict[str, str]] | None:
        """The stage that imports a set, and its settings. None if the corpus has no such files."""

    @abstractmethod
    def files(self, locations: CorpusLocations, split: str) -> Inputs:
        """The user's files that hold one set's features, by that stage's names for them."""


def photo_cost(seconds_at_224: float, size: int) -> float:
    """The seconds for a usual Flickr30K photo, of 500×375, in a network that enlarges none."""
    return seconds_at_224 * (min(size, 375) / 224) ** 2
