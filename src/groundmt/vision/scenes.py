"""The scenes for sentences from outside the workflow: detected now, or read from stored objects."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from groundmt.corpus.pictures.folders import require_pictures
from groundmt.runtime import InputError, first_few
from groundmt.storage.schemas.pictures import OBJECTS
from groundmt.vision.cost import warn_of_cost
from groundmt.vision.detectors import detector_of
from groundmt.vision.extractor import Extractor
from groundmt.vision.store import BLANK, Scene, extractor_of, read_scenes, spool_scenes


@dataclass(frozen=True)
class DetectedScenes:
    """The scenes of new pictures, detected one slice at a time. An empty name means no picture."""

    extractor: Extractor
    images: Sequence[str]
    folder: Path
    device: str = "cpu"

    def __post_init__(self) -> None:
        detector_of(self.extractor.detector).require_runnable(self.extractor.detector)
        files = require_pictures(self.images, self.folder)
        if self.device == "cpu":
            warn_of_cost(self.extractor, len(files))

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, part: slice) -> list[Scene]:
        from groundmt.vision.detection import detect

        files = require_pictures(self.images[part], self.folder)
        scenes = spool_scenes(detect(self.extractor, files, self.device))
        return [scenes.get(image, BLANK) for image in self.images[part]]


SceneSource = list[Scene] | DetectedScenes


def stored_scenes(extractor: Extractor, images: Sequence[str] | None, path: Path) -> list[Scene]:
    """The named pictures' scenes, from a file or folder of objects; with no names, all in order."""
    shards = [path]
    if path.is_dir():  # The workflow has a subfolder for each set.
        shards = [*sorted(path.glob("*.parquet")), *sorted(path.glob("*/shard*.parquet"))]
    for shard in shards:
        if differences := extractor.differences(extractor_of(shard)):
            raise InputError(
                f"The model takes objects from {extractor.name}, but those in {shard} were made "
                f"with another {', '.join(differences)}. `groundmt detect` makes ones that fit."
            )
    if images is None and not path.is_dir():
        images = OBJECTS.about(path).get("listed")
    if images is None:
        return list(read_scenes(shards).values())
    scenes = read_scenes(shards, set(images))
    if absent := sorted(set(images) - {"", *scenes}):
        raise InputError(f"{path} has no objects for {first_few(absent)}.")
    return [scenes.get(image, BLANK) for image in images]
