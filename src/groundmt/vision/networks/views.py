"""A picture and its parts in SigLIP's joint space of pictures and text.

SigLIP's last layer pools all patches into one vector, which it was trained to match with a caption.
If it pools only the patches of one part, the vector describes that part.
"""

import math

import torch
from PIL import Image
from torch import Tensor

from groundmt.runtime.pretrained import load_pretrained
from groundmt.storage.schemas.pictures import Objects
from groundmt.vision.extractor import Extractor
from groundmt.vision.networks.regions import as_row
from groundmt.vision.networks.siglip import siglip_pixels


def view_boxes(grid: int) -> Tensor:
    """[views, 4]: the whole picture, and then parts that overlap their neighbours by half."""
    parts = [[x, y, x + 2, y + 2] for y in range(grid) for x in range(grid)]
    return torch.tensor([[0, 0, grid + 1, grid + 1], *parts]) / (grid + 1)


def patches_inside(boxes: Tensor, side: int) -> Tensor:
    """[boxes, patches]: whether a patch's centre is in a box. A tiny box gets the nearest patch."""
    centres = (torch.arange(side) + 0.5) / side
    middles, halves = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
    distances = (centres - middles[..., None]).abs()
    reach = torch.maximum(halves[..., None], distances.amin(-1, keepdim=True))
    columns, rows = (distances <= reach + 1e-6).unbind(1)
    return (rows[:, :, None] & columns[:, None, :]).flatten(1)


class ViewNetwork:
    """SigLIP's picture encoder, as a `RegionSource`."""

    def __init__(self, extractor: Extractor, device: str) -> None:
        self._network = load_pretrained("SiglipVisionModel", extractor.model, device)
        self._boxes = view_boxes(math.isqrt(extractor.objects - 1))
        side = self._network.config.image_size // self._network.config.patch_size
        self._outside = ~patches_inside(self._boxes, side).to(device)

    def prepare(self, picture: Image.Image) -> Tensor:
        """The picture at the size that the model was trained on."""
        return siglip_pixels(picture, self._network.config.image_size)

    def __call__(self, images: list[str], pixels: Tensor) -> list[Objects]:
        """Each picture's views."""
        patches = self._network(pixels.to(self._network.device)).last_hidden_state
        labels, scores = ["image"] + ["part"] * (len(self._boxes) - 1), [1.0] * len(self._boxes)
        return [
            as_row(image, labels, scores, self._boxes, views)
            for image, views in zip(images, self._pooled(patches), strict=True)
        ]

    def _pooled(self, patches: Tensor) -> Tensor:
        """From [pictures, patches, width] to [pictures, views, width]."""
        # The pooling head's attribute path depends on the version of transformers.
        head = next(part for name, part in self._network.named_modules() if name.endswith("head"))
        probes = head.probe.expand(len(patches), len(self._boxes), -1)
        pooled, _ = head.attention(probes, patches, patches, attn_mask=self._outside)
        return torch.as_tensor(pooled + head.mlp(head.layernorm(pooled)))
