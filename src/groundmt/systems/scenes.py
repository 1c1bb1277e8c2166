"""The scenes for sentences from outside the workflow: detected now, or read from stored objects."""

from collections.abc import Sequence
from pathlib import Path

from groundmt.corpus.pictures import open_picture
from groundmt.errors import InputError
from groundmt.progress import examples
from groundmt.vision.extractor import Extractor
from groundmt.vision.store import BLANK, Scene, extractor_of, read_scenes, spool_scenes


def detect_scenes(extractor: Extractor, images: Sequence[str], folder: Path) -> list[Scene]:
    """An empty name stands for no picture."""
    from groundmt.vision.detection import load_source
    from groundmt.vision.regions import find_objects

    distinct = [image for image in dict.fromkeys(images) if image]
    if absent := [folder / image for image in distinct if not (folder / image).is_file()]:
        raise InputError(f"These pictures are missing: {examples(absent)}.")
    pictures = ((image, open_picture(folder / image)) for image in distinct)
    scenes = spool_scenes(find_objects(load_source(extractor), pictures))
    return [scenes.get(image, BLANK) for image in images]


def stored_scenes(extractor: Extractor, images: Sequence[str] | None, path: Path) -> list[Scene]:
    """From a file of objects or a folder of them. With no names, all its pictures in order."""
    shards = sorted(path.glob("*.parquet")) if path.is_dir() else [path]
    for shard in shards:
        if (found := extractor_of(shard)) != extractor:
            raise InputError(
                f"The model takes objects from ({extractor}), but {shard} has ({found})."
            )
    scenes = read_scenes(shards)
    if images is None:
        return list(scenes.values())
    if absent := sorted(set(images) - {"", *scenes}):
        raise InputError(f"{path} has no objects for {examples(absent)}.")
    return [scenes.get(image, BLANK) for image in images]
