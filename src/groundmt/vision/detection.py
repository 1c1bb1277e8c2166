"""From picture files to their objects, with any source."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

from groundmt.corpus.pictures.files import open_picture, read_image_list
from groundmt.corpus.pictures.folders import PictureFolders, require_pictures
from groundmt.runtime import log, tracked
from groundmt.runtime.pretrained import revision_of, warn_of_other_revision
from groundmt.storage.schemas.pictures import NOUNS, OBJECTS, PICTURES, Objects
from groundmt.vision.detectors import detector_of
from groundmt.vision.extractor import Extractor, shard_of
from groundmt.vision.networks.regions import RegionSource, find_objects, only_stored
from groundmt.vision.store import extractor_of, stream_objects

_warn_once = lru_cache(warn_of_other_revision)  # Streaming calls `detect` for each batch.


def detect(
    extractor: Extractor,
    files: Mapping[str, Path],
    device: str = "cpu",
    detected: Iterable[Objects] | None = None,
    **inputs: Path,
) -> Iterator[Objects]:
    """The objects of each named picture. `inputs` are the artifacts that the detector asks for.

    `detected` holds the objects of `extractor.boxes_from`, if they are already known.
    """
    if extractor.boxes_from:
        detected = detected or detect(extractor.boxes_from, files, device, None, **inputs)
        source: RegionSource = _network(extractor)(extractor, device, detected)
    else:
        source = _opened(extractor, device, **inputs)
    _warn_once(extractor.model, extractor.revision)
    pictures = ((image, open_picture(files[image])) for image in tracked([*files], "Detecting"))
    return find_objects(source, pictures)


@lru_cache(maxsize=1)  # Streaming calls `detect` for each batch.
def _opened(extractor: Extractor, device: str, **inputs: Path) -> RegionSource:
    return _network(extractor)(extractor, device, **inputs)


def _network(extractor: Extractor) -> Callable[..., RegionSource]:
    if not (network := detector_of(extractor).network):
        raise only_stored("imported features")
    return cast(Callable[..., RegionSource], resolve_name(network))


def detect_shard(
    manifest: Path,
    objects: Path,
    folders: list[Path],
    extractor: Extractor,
    shard: int,
    shards: int,
    device: str = "cpu",
    nouns: Path | None = None,
    detected: Path | None = None,
    **inputs: Path,
) -> None:
    """Store the objects of one shard of a set. A picture that cannot be read gets no row."""
    places = PictureFolders(folders)
    files = {
        picture.image: places.path_of(picture.file)
        for picture in PICTURES.read(manifest)
        if picture.file and shard_of(picture.image, shards) == shard
    }
    known = None
    if nouns:
        extractor = extractor.model_copy(update={"nouns": tuple(map(tuple, NOUNS.read(nouns)))})
    if detected:
        extractor = extractor.model_copy(update={"boxes_from": extractor_of(detected)})
        known = list(stream_objects(detected, files.keys()))
        files = {row.image: files[row.image] for row in known}
    rows = list(detect(extractor, files, device, known, **inputs)) if files else []
    count = sum(len(row.labels) for row in rows)
    log.info("%d objects in %d pictures, on %s", count, len(rows), device)
    OBJECTS.write(objects, rows, extractor=_with_revision(extractor))


def detect_listed(
    images: Path,
    objects: Path,
    extractor: Extractor,
    device: str = "cpu",
    detected: Path | None = None,
    **inputs: Path,
) -> None:
    """Store the objects of a list of pictures from outside the workflow."""
    listed = read_image_list(images)
    known = stream_objects(detected) if detected else None
    files = require_pictures(listed, images.parent)
    rows = detect(extractor, files, device, known, **inputs)
    with OBJECTS.writing(objects, extractor=_with_revision(extractor), listed=listed) as append:
        for row in rows:
            append({column: [value] for column, value in row._asdict().items()})


def _with_revision(extractor: Extractor) -> Extractor:
    """The extractor, with the revision of the model that it has run."""
    if not extractor.model:
        return extractor
    return extractor.model_copy(update={"revision": revision_of(extractor.model)})
