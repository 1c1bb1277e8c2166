"""Runs in detectron2's environment, and uses nothing of groundmt.

It writes a quick config for the ResNet-101 C4 model, random weights, and what detectron2's own
predictor makes of the photos that it is given.
"""

import json
import sys
from pathlib import Path

import torch
from detectron2 import model_zoo
from detectron2.data.detection_utils import read_image
from detectron2.engine import DefaultPredictor
from detectron2.modeling import build_model

config = model_zoo.get_config("COCO-Detection/faster_rcnn_R_101_C4_3x.yaml")
config.merge_from_list(["MODEL.DEVICE", "cpu", "MODEL.WEIGHTS", "weights.pth"])
config.merge_from_list(["INPUT.MIN_SIZE_TEST", 160, "MODEL.RPN.POST_NMS_TOPK_TEST", 12])
Path("quick.yaml").write_text(config.dump())

torch.manual_seed(1)
weights = build_model(config).state_dict()
for name, values in weights.items():
    # Untrained normalisation would let the activations double in each of 33 blocks.
    if name.endswith(("stem.conv1.norm.weight", "conv3.norm.weight")):
        values *= 0.05
torch.save({"model": weights}, "weights.pth")

config.MODEL.ROI_HEADS.SCORE_THRESH_TEST, config.TEST.DETECTIONS_PER_IMAGE = 0, 20
predictor, found = DefaultPredictor(config), {}
model = predictor.model
inputs = []
model.register_forward_pre_hook(lambda _, arguments: inputs.append(arguments[0]))
for photo in map(Path, sys.argv[1:]):
    objects = predictor(read_image(photo, "BGR"))["instances"]
    with torch.no_grad():
        (unscaled,) = model.inference(inputs[-1], do_postprocess=False)
        maps = model.backbone(model.preprocess_image(inputs[-1]).tensor)
        res5 = model.roi_heads._shared_roi_transform([maps["res4"]], [unscaled.pred_boxes[:1]])
    found[photo.name] = {
        "size": objects.image_size[::-1],
        "labels": [predictor.metadata.thing_classes[i] for i in objects.pred_classes],
        "scores": objects.scores.tolist(),
        "boxes": objects.pred_boxes.tensor.tolist(),
        "first_features": res5.mean((2, 3))[0].tolist(),
    }
Path("expected.json").write_text(json.dumps(found))
