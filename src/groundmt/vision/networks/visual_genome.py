"""The paper's detector: the Faster R-CNN that Anderson et al. (2018) trained on Visual Genome.

Its weights are passed around for airsplay/py-bottom-up-attention, a fork of an early detectron2.
This gives today's detectron2 that fork's config keys, and the layers that they stand for.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import batched_nms

from groundmt.vision.importing.bottom_up import MIN_ATTRIBUTE_SCORE


def add_keys(config: Any) -> None:
    """Add the fork's config keys, with defaults that leave detectron2's network unchanged."""
    model, head = config.MODEL, config.MODEL.ROI_BOX_HEAD
    model.CAFFE_MAXPOOL, model.PROPOSAL_GENERATOR.HID_CHANNELS = False, -1
    head.RES5HALVE, head.ATTR, head.NUM_ATTRS = True, False, -1


def is_its_config(config: Any) -> bool:
    """Whether a config is one of the fork's three, which all keep res5 at full resolution."""
    return not config.MODEL.ROI_BOX_HEAD.RES5HALVE


def adapt(network: Any, config: Any) -> None:
    """Change a network as the fork's keys say. Its weights keep the fork's names."""
    head = config.MODEL.ROI_BOX_HEAD
    if config.MODEL.CAFFE_MAXPOOL:
        network.backbone.stem = _CaffeStem(network.backbone.stem.conv1)
    if not head.RES5HALVE:
        _dilate(network.roi_heads.res5)
    if head.ATTR:
        predictor = network.roi_heads.box_predictor
        classes, width = predictor.cls_score.weight.shape
        predictor.cls_embedding = nn.Embedding(classes, width // 8)
        predictor.fc_attr = nn.Linear(width + width // 8, width // 4)
        predictor.attr_score = nn.Linear(width // 4, head.NUM_ATTRS + 1)


class _CaffeStem(nn.Module):
    """Caffe pools with no padding, and keeps a last window that reaches past the edge."""

    def __init__(self, convolution: nn.Module) -> None:
        super().__init__()
        self.conv1 = convolution

    def forward(self, pixels: Tensor) -> Tensor:
        return functional.max_pool2d(self.conv1(pixels).relu(), 3, stride=2, ceil_mode=True)


def _dilate(res5: Any) -> None:
    """Dilate res5's filters in place of halving the resolution."""
    for convolution in (res5[0].conv1, res5[0].conv2, res5[0].shortcut):
        convolution.stride = 1, 1
    for block in res5:
        block.conv2.dilation = block.conv2.padding = 2, 2


def detections(predictor: Any, proposals: Any, features: Tensor) -> Any:
    """The objects among the proposals, as detectron2's `Instances`, the most confident first.

    As in the OVC authors' extraction, a proposal counts once, under its best class, and keeps its
    own features. detectron2 would return it once for each of several near synonyms.
    """
    from detectron2.structures import Boxes, Instances

    predictions = predictor(features)
    (probabilities,) = predictor.predict_probs(predictions, [proposals])
    (boxes_by_class,) = predictor.predict_boxes(predictions, [proposals])
    scores, classes = probabilities[:, :-1].max(1)  # The last class is the background.
    rows = torch.arange(len(classes), device=classes.device)
    boxes = Boxes(boxes_by_class.unflatten(1, (-1, 4))[rows, classes])
    boxes.clip(proposals.image_size)
    fields = {"pred_boxes": boxes, "scores": scores, "pred_classes": classes, "features": features}
    found = Instances(proposals.image_size, **fields)
    found = found[batched_nms(boxes.tensor, scores, classes, predictor.test_nms_thresh)]
    return found[found.scores > predictor.test_score_thresh]


def attribute_logits(predictor: Any, features: Tensor) -> Tensor:
    """[objects, attributes + 1], from each object's features and its most likely class."""
    classes = predictor.cls_embedding(predictor.cls_score(features).argmax(1))
    hidden = predictor.fc_attr(torch.cat([features, classes], 1)).relu()
    return torch.as_tensor(predictor.attr_score(hidden))


def attributes(predictor: Any, features: Tensor, names: list[str]) -> list[str | None]:
    """Each object's most likely attribute, if it is likely enough."""
    scores, best = attribute_logits(predictor, features)[:, :-1].softmax(1).max(1)
    return [
        names[index] if score > MIN_ATTRIBUTE_SCORE else None
        for index, score in zip(best.tolist(), scores.tolist(), strict=True)
    ]
