"""A picture, or another detector's objects in it, as SigLIP (Zhai et al. 2023) sees them.

A detector's backbone has learned to tell classes apart. SigLIP has learned from captions, so its
features also hold what degradation hides: a colour, or whether a person is a boy or a woman.
"""

from collections.abc import Iterable
from functools import lru_cache

import torch
from PIL import Image
from torch import Tensor
from torchvision.transforms.functional import to_tensor

from groundmt.runtime.pretrained import load_pretrained
from groundmt.storage.schemas.pictures import Objects
from groundmt.vision.extractor import Extractor
from groundmt.vision.networks.regions import pool_boxes, whole_picture_row

_load = lru_cache(maxsize=1)(load_pretrained)  # Streaming asks for it in each batch.


def siglip_pixels(picture: Image.Image, size: int) -> Tensor:
    """The picture, squeezed into a square, with values from -1 to 1."""
    square = picture.resize((size, size), Image.Resampling.BICUBIC)
    return torch.as_tensor(2 * to_tensor(square) - 1)


class _SiglipEncoder:
    def __init__(self, extractor: Extractor, device: str) -> None:
        self._size = extractor.size
        self._network = _load("SiglipVisionModel", extractor.model, device)

    def prepare(self, picture: Image.Image) -> Tensor:
        """The picture at the size of the settings."""
        return siglip_pixels(picture, self._size)

    def _see(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """The whole pictures, [pictures, width], and their patches, [pictures, width, y, x]."""
        seen = self._network(pixels.to(self._network.device), interpolate_pos_encoding=True)
        side = self._size // self._network.config.patch_size
        return seen.pooler_output, seen.last_hidden_state.mT.unflatten(-1, (side, side))


class SiglipImageNetwork(_SiglipEncoder):
    """SigLIP, as a `RegionSource` whose only object is the whole picture."""

    def __call__(self, images: list[str], pixels: Tensor) -> list[Objects]:
        """Each picture's vector."""
        vectors, _ = self._see(pixels)
        return list(map(whole_picture_row, images, vectors))


class SiglipNetwork(_SiglipEncoder):
    """SigLIP, as a `RegionSource`.

    An object's vector is the whole picture's, concatenated with the mean of its box's patches.
    """

    def __init__(self, extractor: Extractor, device: str, detected: Iterable[Objects]) -> None:
        super().__init__(extractor, device)
        self._objects = extractor.objects
        self._detected = {row.image: row._replace(features=None) for row in detected}

    def __call__(self, images: list[str], pixels: Tensor) -> list[Objects]:
        """Each picture's known objects, with their new features."""
        return list(map(self._described, images, *self._see(pixels)))

    def _described(self, image: str, whole: Tensor, patches: Tensor) -> Objects:
        row, kept = self._detected[image], slice(self._objects)
        inside = pool_boxes(patches, patches.new_tensor(row.boxes[kept]).reshape(-1, 4))
        features = torch.cat([whole.expand(len(inside), -1), inside], 1).to("cpu", torch.float16)
        names = row.labels[kept], row.attributes[kept]
        return Objects(image, *names, row.scores[kept], row.boxes[kept], features.flatten().numpy())
