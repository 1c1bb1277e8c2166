"""Faster R-CNN with weights made here. `make test` runs this with `DETECTRON2_PYTHON`, if set."""

import pickle

import numpy as np
import pytest
import torch
from fake_cuda import fake_cuda
from PIL import Image
from safetensors.torch import load_file
from torch.nn import functional
from torchvision.ops import roi_pool

from groundmt.runtime import InputError
from groundmt.vision.detection import detect
from groundmt.vision.detectors import VisionSettings
from groundmt.vision.networks.faster_rcnn import fetch_weights
from groundmt.vision.networks.rcnn_settings import Detectron2Settings

pytest.importorskip("detectron2", reason="it needs detectron2's environment (DETECTRON2_PYTHON)")

MEAN = [102.9801, 115.9465, 122.7717]
SMALL = "INPUT: {MIN_SIZE_TEST: 128}"
# The values of the fork's faster_rcnn_R_101_C4_attr_caffemaxpool.yaml.
VISUAL_GENOME = f"""
{SMALL}
MODEL:
  CAFFE_MAXPOOL: true
  PIXEL_MEAN: {MEAN}
  RESNETS: {{DEPTH: 101}}
  PROPOSAL_GENERATOR: {{HID_CHANNELS: 512}}
  ANCHOR_GENERATOR: {{SIZES: [[64, 128, 256, 512]]}}
  ROI_HEADS: {{NAME: Res5ROIHeads, NUM_CLASSES: 1600}}
  ROI_BOX_HEAD: {{RES5HALVE: false, POOLER_TYPE: ROIPool, ATTR: true, NUM_ATTRS: 400}}
"""
STAGES = {"backbone.res2": 3, "backbone.res3": 4, "backbone.res4": 23, "roi_heads.res5": 3}
HEADS = {
    "proposal_generator.rpn_head.conv": (512, 1024, 3, 3),
    "proposal_generator.rpn_head.objectness_logits": (12, 512, 1, 1),
    "proposal_generator.rpn_head.anchor_deltas": (48, 512, 1, 1),
    "roi_heads.box_predictor.cls_score": (1601, 2048),
    "roi_heads.box_predictor.bbox_pred": (6400, 2048),
    "roi_heads.box_predictor.fc_attr": (512, 2304),
    "roi_heads.box_predictor.attr_score": (401, 512),
}


def random_checkpoint():
    """With the names and shapes of the fork's, written out with no help from detectron2."""
    torch.manual_seed(0)
    weights = {"roi_heads.box_predictor.cls_embedding.weight": torch.randn(1601, 256)}

    def layer(name, *shape):
        weights[f"{name}.weight"] = torch.randn(shape) / np.prod(shape[1:]) ** 0.5

    def normed(name, *shape, gain=1.0):
        layer(name, *shape)
        norm = {"weight": gain, "bias": 0.01, "running_mean": 0.0, "running_var": 1.0}
        weights.update({f"{name}.norm.{k}": torch.full(shape[:1], v) for k, v in norm.items()})

    normed("backbone.stem.conv1", 64, 3, 7, 7, gain=0.05)
    given = 64
    for (stage, blocks), inner in zip(STAGES.items(), (64, 128, 256, 512), strict=True):
        normed(f"{stage}.0.shortcut", 4 * inner, given, 1, 1)
        for block in range(blocks):
            normed(f"{stage}.{block}.conv1", inner, given, 1, 1)
            normed(f"{stage}.{block}.conv2", inner, inner, 3, 3)
            normed(f"{stage}.{block}.conv3", given := 4 * inner, inner, 1, 1, gain=0.3)
    for name, shape in HEADS.items():
        layer(name, *shape)
        weights[f"{name}.bias"] = torch.zeros(shape[0])
    weights["proposal_generator.rpn_head.anchor_deltas.weight"] *= 0.1
    weights["roi_heads.box_predictor.bbox_pred.weight"] *= 0  # So a box is its proposal.
    weights["roi_heads.box_predictor.attr_score.weight"] *= 20
    return weights


def plain_predictions(weights, picture, boxes):
    """Each box's features, class probabilities and attribute logits, in plain PyTorch."""

    def normed(name, values, **options):
        parts = (
            weights[f"{name}.norm.{k}"] for k in ("running_mean", "running_var", "weight", "bias")
        )
        return functional.batch_norm(
            functional.conv2d(values, weights[f"{name}.weight"], **options), *parts
        )

    def stage(name, values, stride, dilation=1):
        for block in range(STAGES[name]):
            at, step = f"{name}.{block}", 1 if block else stride
            inner = normed(f"{at}.conv1", values, stride=step).relu()
            inner = normed(f"{at}.conv2", inner, padding=dilation, dilation=dilation).relu()
            around = values if block else normed(f"{at}.shortcut", values, stride=step)
            values = (normed(f"{at}.conv3", inner) + around).relu()
        return values

    def head(name, values):
        return values @ weights[f"roi_heads.box_predictor.{name}.weight"].T

    bgr = torch.tensor(np.asarray(picture)[..., ::-1] - np.float32(MEAN)).permute(2, 0, 1)[None]
    values = normed("backbone.stem.conv1", bgr, stride=2, padding=3).relu()
    values = functional.max_pool2d(functional.pad(values, (0, 1, 0, 1)), 3, 2)
    values = stage("backbone.res4", stage("backbone.res3", stage("backbone.res2", values, 1), 2), 2)
    features = stage("roi_heads.res5", roi_pool(values, [boxes], 14, 1 / 16), 1, 2).mean((2, 3))
    classes = head("cls_score", features).softmax(1)
    embedded = weights["roi_heads.box_predictor.cls_embedding.weight"][classes.argmax(1)]
    return (
        features,
        classes,
        head("attr_score", head("fc_attr", torch.cat([features, embedded], 1)).relu()),
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rcnn")
    coarse = np.random.default_rng(0).integers(256, size=(8, 12, 3), dtype=np.uint8)
    Image.fromarray(coarse).resize((192, 128)).save(folder / "p.png")
    (folder / "vg.yaml").write_text(VISUAL_GENOME)
    (folder / "classes").write_text("\n".join(f"thing{n},synonym" for n in range(1600)))
    (folder / "attributes").write_text("\n".join(f"look{n}" for n in range(400)))
    return folder


def visual_genome(folder, weights, name="vg"):
    arrays = {key: values.numpy() for key, values in weights.items()}
    arrays["proposal_generator.anchor_generator.cell_anchors.0"] = np.zeros((12, 4), np.float32)
    (folder / f"{name}.pkl").write_bytes(pickle.dumps({"model": arrays, "__author__": "test"}))
    files = {
        "config": "vg.yaml",
        "weights": f"{name}.pkl",
        "classes": "classes",
        "attributes": "attributes",
    }
    settings = Detectron2Settings(proposals=6, **{k: str(folder / v) for k, v in files.items()})
    fetch_weights(folder / f"{name}.safetensors", settings)
    return settings


def objects(folder, settings, weights, device="cpu", **vision):
    extractor = VisionSettings(detectron2=settings, **vision).extractor("detectron2")
    return next(detect(extractor, {"p": folder / "p.png"}, device, weights=folder / weights))


def assert_the_same_on_a_card(expected, *arguments):
    with fake_cuda() as card:
        found = objects(*arguments, "cuda")
    assert "conv2d" in card.calls
    assert (found.labels, found.attributes) == (expected.labels, expected.attributes)
    np.testing.assert_allclose(found.features, expected.features, atol=1e-2)


def test_the_visual_genome_checkpoint_loads_whole_and_computes_the_forks_network(folder, caplog):
    weights = random_checkpoint()
    settings = visual_genome(folder, weights)
    torch.testing.assert_close(load_file(folder / "vg.safetensors"), weights, rtol=0, atol=0)
    assert "does not use" not in caplog.text

    found = objects(folder, settings, "vg.safetensors")
    assert 1 < len(found.labels) <= 6
    boxes = torch.tensor(found.boxes) * torch.tensor([192, 128, 192, 128])
    features, classes, attributes = plain_predictions(weights, Image.open(folder / "p.png"), boxes)
    np.testing.assert_allclose(found.features, features.flatten(), rtol=2e-3, atol=1e-3)
    assert found.labels == [f"thing{n}" for n in classes[:, :1600].argmax(1)]
    assert found.scores == pytest.approx(classes[:, :1600].amax(1).tolist(), rel=1e-3)
    assert found.attributes == [f"look{n}" for n in attributes[:, :400].argmax(1)]
    assert_the_same_on_a_card(found, folder, settings, "vg.safetensors")


def test_a_missing_weight_is_refused_and_one_left_over_is_named(folder, caplog):
    weights = random_checkpoint()
    visual_genome(folder, {**weights, "roi_heads.relations.weight": torch.ones(2)}, "other")
    assert "does not use these weights: roi_heads.relations.weight" in caplog.text
    del weights["roi_heads.res5.2.conv3.norm.bias"]
    with pytest.raises(InputError, match=r"lack roi_heads\.res5\.2\.conv3\.norm\.bias\."):
        visual_genome(folder, weights, "other")


def test_a_model_zoo_config_gives_the_objects_of_detectron2s_own_predictor(folder):
    from detectron2 import model_zoo
    from detectron2.engine import DefaultPredictor
    from detectron2.modeling import build_model

    config = model_zoo.get_config("COCO-Detection/faster_rcnn_R_50_C4_1x.yaml")
    config.merge_from_list(["MODEL.DEVICE", "cpu", "INPUT.MIN_SIZE_TEST", 160])
    (folder / "zoo.yaml").write_text(config.dump())
    torch.manual_seed(1)
    weights = build_model(config).state_dict()
    for name, values in weights.items():
        # Untrained normalisation would let the activations double in each block.
        if name.endswith(("stem.conv1.norm.weight", "conv3.norm.weight")):
            values *= 0.05
    config.MODEL.WEIGHTS = str(folder / "zoo.pth")
    torch.save({"model": weights}, config.MODEL.WEIGHTS)
    config.MODEL.RPN.POST_NMS_TOPK_TEST, config.MODEL.ROI_HEADS.SCORE_THRESH_TEST = 40, 0
    config.TEST.DETECTIONS_PER_IMAGE = -1
    predictor = DefaultPredictor(config)
    expected = predictor(np.asarray(Image.open(folder / "p.png"))[..., ::-1])["instances"]
    labels = [predictor.metadata.thing_classes[index] for index in expected.pred_classes]

    files = {"config": str(folder / "zoo.yaml"), "weights": config.MODEL.WEIGHTS}
    settings = Detectron2Settings(proposals=40, **files)
    fetch_weights(folder / "zoo.safetensors", settings)
    found = objects(folder, settings, "zoo.safetensors")
    assert found.labels == labels[:20]
    boxes = np.multiply(found.boxes, [192, 128] * 2)
    np.testing.assert_allclose(boxes, expected.pred_boxes.tensor[:20], atol=0.01)
    distinct = objects(folder, settings, "zoo.safetensors", one_per_name=True)
    assert distinct.labels == list(dict.fromkeys(labels))[:20] != found.labels
    assert_the_same_on_a_card(found, folder, settings, "zoo.safetensors")
