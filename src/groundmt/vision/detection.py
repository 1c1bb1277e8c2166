"""From picture files to their objects, with any source."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from groundmt.artifacts import GOLD_BOXES, NOUNS, OBJECTS, PICTURES, Objects
from groundmt.corpus.picture_folders import PictureFolders
from groundmt.corpus.pictures import open_picture, read_image_list, require_pictures
from groundmt.errors import InputError
from groundmt.pretrained import revision_of, warn_of_other_revision
from groundmt.progress import log, tracked
from groundmt.vision.detr import Detr
from groundmt.vision.extractor import Extractor, shard_of
from groundmt.vision.faster_rcnn import FasterRcnn
from groundmt.vision.owl import Owl
from groundmt.vision.regions import RegionSource, find_objects
from groundmt.vision.resnet import KnownBoxes, WholeImage
from groundmt.vision.siglip import Siglip
from groundmt.vision.store import extractor_of, stream_objects

_NEED_ONLY_THE_PICTURE: dict[str, Callable[[Extractor, str], RegionSource]] = {
    "owl": Owl,
    "detr": Detr,
    "image": WholeImage,
}
_warn_once = lru_cache(warn_of_other_revision)  # A stream of sentences asks for each batch.


def detect(
    extractor: Extractor,
    files: Mapping[str, Path],
    device: str = "cpu",
    gold_boxes: Path | None = None,
    weights: Path | None = None,
    detected: Iterable[Objects] | None = None,
) -> Iterator[Objects]:
    """`detected` holds the objects of `extractor.boxes_from`, if they are already known."""
    source: RegionSource
    if extractor.boxes_from:
        detected = detected or detect(extractor.boxes_from, files, device, weights=weights)
        source = Siglip(extractor, device, detected)
    else:
        source = _detector(extractor, device, gold_boxes, weights)
    _warn_once(extractor.model, extractor.revision)
    pictures = ((image, open_picture(files[image])) for image in tracked([*files], "Detecting"))
    return find_objects(source, pictures)


@lru_cache(maxsize=1)  # A stream of sentences asks again for each batch.
def _detector(
    extractor: Extractor, device: str, gold_boxes: Path | None, weights: Path | None
) -> RegionSource:
    if extractor.detectron2:
        return FasterRcnn(extractor, device, weights)
    if detector := _NEED_ONLY_THE_PICTURE.get(extractor.name):
        return detector(extractor, device)
    if gold_boxes is None:
        given = "gold boxes" if extractor.name == "boxes" else "imported features"
        raise InputError(
            f"This model was trained on {given}, which new pictures do not have. "
            "Pass stored objects with --features."
        )
    return KnownBoxes(extractor, device, {row.image: row for row in GOLD_BOXES.read(gold_boxes)})


def detect_shard(
    manifest: Path,
    objects: Path,
    folders: list[Path],
    extractor: Extractor,
    shard: int,
    shards: int,
    device: str = "cpu",
    gold_boxes: Path | None = None,
    weights: Path | None = None,
    nouns: Path | None = None,
    detected: Path | None = None,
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
    rows = list(detect(extractor, files, device, gold_boxes, weights, known)) if files else []
    count = sum(len(row.labels) for row in rows)
    log.info("%d objects in %d pictures, on %s", count, len(rows), device)
    OBJECTS.write(objects, rows, extractor=_with_revision(extractor))


def detect_listed(
    images: Path,
    objects: Path,
    extractor: Extractor,
    device: str = "cpu",
    weights: Path | None = None,
    detected: Path | None = None,
) -> None:
    """For a list of pictures from outside the workflow."""
    listed = read_image_list(images)
    known = stream_objects(detected) if detected else None
    files = require_pictures(listed, images.parent)
    rows = detect(extractor, files, device, None, weights, known)
    with OBJECTS.writing(objects, extractor=_with_revision(extractor), listed=listed) as append:
        for row in rows:
            append({column: [value] for column, value in row._asdict().items()})


def _with_revision(extractor: Extractor) -> Extractor:
    """The extractor as it has run."""
    if not extractor.model:
        return extractor
    return extractor.model_copy(update={"revision": revision_of(extractor.model)})
