"""What every source of objects does: picture in, labelled boxes with feature vectors out."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Protocol

import torch
from PIL import Image
from torch import Tensor
from torchvision.ops import roi_align
from torchvision.transforms.functional import normalize, to_tensor

from groundmt.runtime import InputError
from groundmt.storage.schemas.pictures import Objects

_IMAGENET_MEAN, _IMAGENET_DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
_BATCH_PICTURES = 4
_MAX_ASPECT = 4
_POOLING_GRID = 3


class RegionSource(Protocol):
    """A network that finds or describes the objects in pictures."""

    def prepare(self, picture: Image.Image) -> Tensor:
        """The picture as the network takes it: [3, height, width]."""

    def __call__(self, images: list[str], pixels: Tensor) -> list[Objects]:
        """The objects of each named picture; pixels is [pictures, 3, height, width]."""


def find_objects(
    source: RegionSource, pictures: Iterable[tuple[str, Image.Image]]
) -> Iterator[Objects]:
    """Run a source on named pictures, batched by size so that padding never changes a result."""
    prepared = ((name, source.prepare(picture)) for name, picture in pictures)
    for _, alike in groupby(prepared, key=lambda item: item[1].shape):
        while batch := list(islice(alike, _BATCH_PICTURES)):
            names, pixels = zip(*batch, strict=True)
            with torch.inference_mode():
                found = source(list(names), torch.stack(pixels))
            yield from found


def imagenet_pixels(picture: Image.Image, size: int) -> Tensor:
    """A picture reduced to `size`, and normalised. Enlarging would cost time and add no detail."""
    scale = min(size / min(picture.size), _MAX_ASPECT * size / max(picture.size))
    if scale < 1:
        width, height = (max(1, round(side * scale)) for side in picture.size)
        picture = picture.resize((width, height), Image.Resampling.BILINEAR)
    return torch.as_tensor(normalize(to_tensor(picture), _IMAGENET_MEAN, _IMAGENET_DEVIATION))


def pool_boxes(feature_map: Tensor, boxes: Tensor) -> Tensor:
    """The mean of a [width, rows, columns] map inside each of [n, 4] boxes, as [n, width]."""
    rows, columns = feature_map.shape[1:]
    scaled = boxes * boxes.new_tensor([columns, rows, columns, rows])
    pooled: Tensor = roi_align(
        feature_map[None], [scaled], output_size=1, sampling_ratio=_POOLING_GRID, aligned=True
    )
    return pooled[:, :, 0, 0]


def as_row(
    image: str, labels: list[str], scores: list[float], boxes: Tensor, features: Tensor
) -> Objects:
    """A picture's objects, from [objects, 4] boxes and [objects, width] features."""
    flat = features.to("cpu", torch.float16).flatten().numpy()
    return Objects(image, labels, [None] * len(labels), scores, boxes.tolist(), flat)


def whole_picture_row(image: str, vector: Tensor) -> Objects:
    """A row whose only object is the whole picture."""
    return as_row(image, ["image"], [1.0], torch.tensor([[0.0, 0.0, 1.0, 1.0]]), vector)


def only_stored(trained_on: str) -> InputError:
    """The error for a model whose sort of objects cannot be found in new pictures."""
    return InputError(
        f"This model was trained on {trained_on}, which new pictures do not have. "
        "Pass stored objects with --features."
    )
