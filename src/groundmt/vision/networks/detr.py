"""Objects found by DETR (Carion et al. 2020), with its backbone's features pooled over each box."""

from PIL import Image
from torch import Tensor
from torchvision.ops import box_convert

from groundmt.runtime.pretrained import load_pretrained
from groundmt.storage.schemas.pictures import Objects
from groundmt.vision.extractor import Extractor
from groundmt.vision.networks.regions import as_row, imagenet_pixels, pool_boxes
from groundmt.vision.selection import keep_objects


class DetrNetwork:
    """DETR, as a `RegionSource`."""

    def __init__(self, extractor: Extractor, device: str) -> None:
        self._extractor = extractor
        self._network = load_pretrained("AutoModelForObjectDetection", extractor.model, device)

    def prepare(self, picture: Image.Image) -> Tensor:
        """The picture, reduced and normalised."""
        return imagenet_pixels(picture, self._extractor.size)

    def __call__(self, images: list[str], pixels: Tensor) -> list[Objects]:
        """Each picture's most confident objects."""
        # DETR returns only the projected feature map, so a hook captures the backbone's.
        caught: list[Tensor] = []
        with self._network.model.input_projection.register_forward_pre_hook(
            lambda _, arguments: caught.append(arguments[0])
        ):
            output = self._network(pixel_values=pixels.to(self._network.device))
        return list(map(self._most_confident, images, output.logits, output.pred_boxes, caught[0]))

    def _most_confident(
        self, image: str, logits: Tensor, centred_boxes: Tensor, feature_map: Tensor
    ) -> Objects:
        scores, classes = logits.softmax(-1)[:, :-1].max(-1)  # The last class is "no object".
        order = scores.argsort(descending=True, stable=True)
        labels = [self._network.config.id2label[index] for index in classes[order].tolist()]
        kept = keep_objects(labels, self._extractor)
        labels, chosen = [labels[place] for place in kept], order[kept]
        boxes = box_convert(centred_boxes[chosen], "cxcywh", "xyxy").clamp(0, 1)
        return as_row(image, labels, scores[chosen].tolist(), boxes, pool_boxes(feature_map, boxes))
