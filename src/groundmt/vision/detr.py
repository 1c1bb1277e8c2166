"""Objects found by DETR (Carion et al. 2020), with its backbone's features pooled over each box."""

from PIL import Image
from torch import Tensor
from torchvision.ops import box_convert

from groundmt.artifacts import Objects
from groundmt.pretrained import load_pretrained
from groundmt.vision.regions import as_row, imagenet_pixels, pool_boxes


class Detr:
    def __init__(self, model: str, size: int, objects: int) -> None:
        self._size, self._objects = size, objects
        self._network = load_pretrained("AutoModelForObjectDetection", model)

    def prepare(self, picture: Image.Image) -> Tensor:
        return imagenet_pixels(picture, self._size)

    def __call__(self, images: list[str], pixels: Tensor) -> list[Objects]:
        # DETR returns only the projected feature map, so the backbone's is caught on its way.
        caught: list[Tensor] = []
        with self._network.model.input_projection.register_forward_pre_hook(
            lambda _, arguments: caught.append(arguments[0])
        ):
            output = self._network(pixel_values=pixels.to(self._network.device))
        return [
            self._most_confident(*picture)
            for picture in zip(images, output.logits, output.pred_boxes, caught[0], strict=True)
        ]

    def _most_confident(
        self, image: str, logits: Tensor, centred_boxes: Tensor, feature_map: Tensor
    ) -> Objects:
        scores, classes = logits.softmax(-1)[:, :-1].max(-1)  # The last class is "no object".
        scores, kept = scores.topk(min(self._objects, len(scores)))
        boxes = box_convert(centred_boxes[kept], "cxcywh", "xyxy").clamp(0, 1)
        labels = [self._network.config.id2label[index] for index in classes[kept].tolist()]
        return as_row(image, labels, scores.tolist(), boxes, pool_boxes(feature_map, boxes))
