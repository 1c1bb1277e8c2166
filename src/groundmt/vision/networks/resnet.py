"""ResNet features of regions that are known beforehand: the whole picture, or gold boxes."""

from pathlib import Path

import torch
from PIL import Image
from torch import Tensor

from groundmt.runtime.pretrained import load_pretrained
from groundmt.storage.schemas.pictures import GOLD_BOXES, Objects
from groundmt.vision.extractor import Extractor
from groundmt.vision.networks.regions import (
    as_row,
    imagenet_pixels,
    only_stored,
    pool_boxes,
    whole_picture_row,
)
from groundmt.vision.selection import keep_objects


class _ResNet:
    def __init__(self, extractor: Extractor, device: str) -> None:
        self._extractor = extractor
        network = load_pretrained("AutoModel", extractor.model, device)
        self._network = network.to(memory_format=torch.channels_last)

    def prepare(self, picture: Image.Image) -> Tensor:
        return imagenet_pixels(picture, self._extractor.size)

    def _feature_maps(self, pixels: Tensor) -> Tensor:
        pixels = pixels.to(self._network.device, memory_format=torch.channels_last)
        return torch.as_tensor(self._network(pixel_values=pixels).last_hidden_state)


class WholeImageNetwork(_ResNet):
    """The pool5 vector, as a picture's only object."""

    def __call__(self, images: list[str], pixels: Tensor) -> list[Objects]:
        """The mean of each picture's feature map."""
        return [
            whole_picture_row(image, feature_map.mean((1, 2)))
            for image, feature_map in zip(images, self._feature_maps(pixels), strict=True)
        ]


class GoldBoxNetwork(_ResNet):
    """ResNet's features inside gold boxes. With no confidence to go by, the largest are kept."""

    def __init__(self, extractor: Extractor, device: str, gold_boxes: Path | None = None) -> None:
        if gold_boxes is None:
            raise only_stored("gold boxes")
        super().__init__(extractor, device)
        self._gold = {row.image: row for row in GOLD_BOXES.read(gold_boxes)}

    def __call__(self, images: list[str], pixels: Tensor) -> list[Objects]:
        """The mean of each picture's feature map inside each of its boxes."""
        rows = []
        for image, feature_map in zip(images, self._feature_maps(pixels), strict=True):
            gold = self._gold[image]
            boxes = feature_map.new_tensor(gold.boxes).reshape(-1, 4)
            areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
            order = areas.argsort(descending=True, stable=True).tolist()
            places = keep_objects((gold.categories[index] for index in order), self._extractor)
            kept = [order[place] for place in places]
            labels = [gold.categories[index] for index in kept]
            features = pool_boxes(feature_map, boxes[kept])
            rows.append(as_row(image, labels, [1.0] * len(labels), boxes[kept], features))
        return rows
