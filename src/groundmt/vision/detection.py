"""The stage that finds the objects of one shard of pictures."""

import zlib
from pathlib import Path

from groundmt.artifacts import GOLD_BOXES, OBJECTS, PICTURES
from groundmt.corpus.pictures import open_picture
from groundmt.errors import InputError
from groundmt.progress import log, tracked
from groundmt.vision.detr import Detr
from groundmt.vision.extractor import Extractor
from groundmt.vision.regions import RegionSource, find_objects
from groundmt.vision.resnet import KnownBoxes, WholeImage


def load_source(extractor: Extractor, gold_boxes: Path | None = None) -> RegionSource:
    if extractor.name == "detr":
        return Detr(extractor.model, extractor.size, extractor.objects)
    if extractor.name == "image":
        return WholeImage(extractor.model, extractor.size)
    if gold_boxes is None:
        raise InputError(
            "This model was trained on gold boxes, which new pictures do not have. "
            "Pass the stored objects of annotated pictures with --features."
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
) -> None:
    """A picture that cannot be read gets no row."""
    files = [
        (picture.image, folder / picture.file)
        for picture in PICTURES.read(manifest)
        if picture.file and zlib.crc32(picture.image.encode()) % shards == shard
    ]
    pictures = ((image, open_picture(file)) for image, file in tracked(files, "Detecting"))
    rows = list(find_objects(load_source(extractor, gold_boxes), pictures)) if files else []
    log.info("%d objects in %d pictures", sum(len(row.labels) for row in rows), len(rows))
    OBJECTS.write(objects, rows, extractor=extractor)
