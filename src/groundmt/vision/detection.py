"""From picture files to their objects, with any source."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from groundmt.artifacts import GOLD_BOXES, OBJECTS, PICTURES, Objects
from groundmt.corpus.pictures import open_picture, read_image_list, require_pictures
from groundmt.errors import InputError
from groundmt.progress import log, tracked
from groundmt.vision.detr import Detr
from groundmt.vision.extractor import Extractor, shard_of
from groundmt.vision.faster_rcnn import FasterRcnn
from groundmt.vision.regions import RegionSource, find_objects
from groundmt.vision.resnet import KnownBoxes, WholeImage
from groundmt.vision.siglip import Siglip
from groundmt.vision.store import stream_objects


def detect(
    extractor: Extractor,
    files: Mapping[str, Path],
    gold_boxes: Path | None = None,
    weights: Path | None = None,
    detected: Iterable[Objects] | None = None,
) -> Iterator[Objects]:
    """`detected` holds the objects of `extractor.boxes_from`, if they are already known."""
    source: RegionSource
    if extractor.boxes_from:
        detected = detected or detect(extractor.boxes_from, files, weights=weights)
        source = Siglip(extractor.model, extractor.size, extractor.objects, detected)
    else:
        source = _detector(extractor, gold_boxes, weights)
    pictures = ((image, open_picture(files[image])) for image in tracked([*files], "Detecting"))
    return find_objects(source, pictures)


@lru_cache(maxsize=1)  # A stream of sentences asks again for each batch.
def _detector(extractor: Extractor, gold_boxes: Path | None, weights: Path | None) -> RegionSource:
    if extractor.detectron2:
        return FasterRcnn(extractor.detectron2, extractor.objects, weights)
    if extractor.name == "detr":
        return Detr(extractor.model, extractor.size, extractor.objects)
    if extractor.name == "image":
        return WholeImage(extractor.model, extractor.size)
    if gold_boxes is None:
        given = "gold boxes" if extractor.name == "boxes" else "imported features"
        raise InputError(
            f"This model was trained on {given}, which new pictures do not have. "
            "Pass stored objects with --features."
        )
    gold = {row.image: row for row in GOLD_BOXES.read(gold_boxes)}
    return KnownBoxes(extractor.model, extractor.size, extractor.objects, gold)


def detect_shard(
    manifest: Path,
    objects: Path,
    folder: Path,
    extractor: Extractor,
    shard: int,
    shards: int,
    gold_boxes: Path | None = None,
    weights: Path | None = None,
    detected: Path | None = None,
) -> None:
    """A picture that cannot be read gets no row."""
    files = {
        picture.image: folder / picture.file
        for picture in PICTURES.read(manifest)
        if picture.file and shard_of(picture.image, shards) == shard
    }
    known = None
    if detected:
        known = list(stream_objects(detected, files.keys()))
        files = {row.image: files[row.image] for row in known}
    rows = list(detect(extractor, files, gold_boxes, weights, known)) if files else []
    log.info("%d objects in %d pictures", sum(len(row.labels) for row in rows), len(rows))
    OBJECTS.write(objects, rows, extractor=extractor)


def detect_listed(
    images: Path,
    objects: Path,
    extractor: Extractor,
    weights: Path | None = None,
    detected: Path | None = None,
) -> None:
    """For a list of pictures from outside the workflow."""
    listed = read_image_list(images)
    known = stream_objects(detected) if detected else None
    rows = detect(extractor, require_pictures(listed, images.parent), None, weights, known)
    with OBJECTS.writing(objects, extractor=extractor, listed=listed) as append:
        for row in rows:
            append({column: [value] for column, value in row._asdict().items()})
