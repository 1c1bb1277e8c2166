import re

import numpy as np
import pytest
import torch
from fake_cuda import fake_cuda
from helpers import save_tiny_siglip, write
from PIL import Image
from transformers import (
    AutoImageProcessor,
    AutoModel,
    AutoModelForObjectDetection,
    SiglipImageProcessor,
)

from groundmt.corpus.pictures.files import open_picture
from groundmt.corpus.pictures.manifest import list_pictures
from groundmt.runtime import InputError
from groundmt.storage.migrate import upgraded_metadata
from groundmt.storage.schemas.pictures import GOLD_BOXES, OBJECTS, GoldBoxes, Objects
from groundmt.vision import detection
from groundmt.vision.cost import cost_notice
from groundmt.vision.detection import detect_shard
from groundmt.vision.detectors import VisionSettings
from groundmt.vision.extractor import Extractor
from groundmt.vision.networks.regions import pool_boxes
from groundmt.vision.scenes import DetectedScenes, stored_scenes
from groundmt.vision.store import extractor_of, read_scenes

SETTINGS = VisionSettings(objects=2)
NAMES = [f"{number}.png" for number in range(5)]


@pytest.fixture
def detect(tmp_path):
    random = np.random.default_rng(0)
    for number, name in enumerate(NAMES):
        pixels = random.integers(256, size=(64, 64 + 32 * (number == 2), 3), dtype=np.uint8)
        Image.fromarray(pixels).save(tmp_path / name)
    image_list = write(tmp_path / "list", "\n".join([*NAMES, "gone.png"]))
    list_pictures(tmp_path / "manifest", "train", [tmp_path], "blank", image_list)

    def run(name, gold_boxes=None, settings=SETTINGS):
        inputs = {"gold_boxes": gold_boxes} if gold_boxes else {}
        shards = [tmp_path / "objects" / f"{shard}.parquet" for shard in range(2)]
        for shard, path in enumerate(shards):
            given = tmp_path / "manifest", path, [tmp_path], settings.extractor(name)
            detect_shard(*given, shard, 2, **inputs)
        return shards

    return run


def test_pooling_averages_inside_the_box():
    feature_map = torch.zeros(2, 6, 6)
    feature_map[0, :3, 3:], feature_map[1] = 1, 5
    pooled = pool_boxes(feature_map, torch.tensor([[0.5, 0, 1, 0.5], [0, 0.5, 0.5, 1]]))
    assert pooled.tolist() == [[1, 5], [0, 5]]


def test_shards_hold_each_pictures_pool5_vector_once(tmp_path, detect):
    shards = detect("image")
    assert sorted(row.image for shard in shards for row in OBJECTS.read(shard)) == NAMES
    processor = AutoImageProcessor.from_pretrained(SETTINGS.resnet_model, do_resize=False)
    network = AutoModel.from_pretrained(SETTINGS.resnet_model)
    for name, scene in read_scenes(shards).items():
        with torch.no_grad():
            pooled = network(**processor(Image.open(tmp_path / name), return_tensors="pt"))
        np.testing.assert_allclose(scene.features, pooled.pooler_output.flatten(1), atol=0.02)


def test_only_the_groups_that_hold_the_named_pictures_are_decoded(tmp_path):
    rows = [Objects(str(n), ["dog"], [], [], [], np.full(3, n, np.float16)) for n in range(200)]
    OBJECTS.write(shard := tmp_path / "shard", rows)
    wanted = {"63", "192", "199", "absent"}
    found = {
        name: np.asarray(s.features).tolist() for name, s in read_scenes([shard], wanted).items()
    }
    assert found == {"63": [[63] * 3], "192": [[192] * 3], "199": [[199] * 3]}
    assert sum(map(len, OBJECTS.batches_holding(shard, wanted, 1000))) == 3 * 4


def test_the_largest_gold_boxes_are_kept(tmp_path, detect):
    boxes = [[0, 0, 0.25, 0.25], [0, 0, 1, 1], [0, 0, 0.5, 0.5]]
    rows = [GoldBoxes(name, ["people", "scene", "animals"], boxes) for name in NAMES[1:]]
    GOLD_BOXES.write(tmp_path / "gold", [GoldBoxes(NAMES[0], [], []), *rows])
    scenes = read_scenes(detect("boxes", tmp_path / "gold"))
    assert scenes[NAMES[0]].labels == []
    assert scenes[NAMES[1]].labels == ["scene", "animals"]
    assert scenes[NAMES[1]].features.shape == (2, 2048)

    rows = [GoldBoxes(name, ["people", "scene", "scene"], boxes) for name in NAMES]
    GOLD_BOXES.write(tmp_path / "gold", rows)
    shards = detect("boxes", tmp_path / "gold", VisionSettings(objects=2, one_per_name=True))
    assert read_scenes(shards)[NAMES[1]].labels == ["scene", "people"]


def test_new_pictures_give_the_stored_objects(tmp_path, detect):
    folder, extractor = detect("detr")[0].parent, SETTINGS.extractor("detr")
    images = [NAMES[3], "", NAMES[0], NAMES[3]]
    stored, new = (
        stored_scenes(extractor, images, folder),
        DetectedScenes(extractor, images, tmp_path)[:],
    )
    assert [len(scene.labels) for scene in new] == [2, 0, 2, 2]
    for one, other in zip(stored, new, strict=True):
        assert one.labels == other.labels
        np.testing.assert_allclose(one.features, other.features, atol=0.02)
    with pytest.raises(InputError, match=r"no objects for gone\.png"):
        stored_scenes(extractor, ["gone.png"], folder)
    with pytest.raises(InputError, match=r"objects from image, but .* another name, model"):
        stored_scenes(SETTINGS.extractor("image"), images, folder)


def test_siglip_joins_the_whole_picture_to_each_boxs_patches(tmp_path, detect):
    network = save_tiny_siglip(tmp_path / "siglip")
    settings = VisionSettings(siglip={"model": str(tmp_path / "siglip"), "size": 96, "objects": 2})
    extractor = settings.extractor("detr.siglip")
    boxes = [[0.5, 0, 1, 0.5], [0, 0, 1, 1], [0, 0, 0.1, 0.1]]
    known = [Objects("p", list("abc"), [None] * 3, [0.9, 0.8, 0.7], boxes, None)]
    (found,) = detection.detect(extractor, {"p": tmp_path / NAMES[2]}, detected=known)
    assert (found.labels, found.boxes) == (["a", "b"], boxes[:2])

    processor = SiglipImageProcessor(size={"height": 96, "width": 96})
    with torch.no_grad():
        seen = network(**processor(Image.open(tmp_path / NAMES[2]), return_tensors="pt"))
    top_right = seen.last_hidden_state.view(6, 6, 8)[:3, 3:].mean((0, 1))
    np.testing.assert_allclose(found.features[:16], [*seen.pooler_output[0], *top_right], atol=0.02)

    (new,) = DetectedScenes(extractor, [NAMES[2]], tmp_path)[:]
    np.testing.assert_array_equal(np.asarray(new.features)[1, :8], found.features[:8])


def test_siglips_whole_picture_is_its_own_pooled_vector_and_needs_no_detector(tmp_path, detect):
    network = save_tiny_siglip(tmp_path / "siglip")
    settings = VisionSettings(siglip={"model": str(tmp_path / "siglip"), "size": 96})
    extractor = settings.extractor("siglip_image")
    (found,) = detection.detect(extractor, {"p": tmp_path / NAMES[2]})
    assert (extractor.boxes_from, found.labels, found.boxes) == (None, ["image"], [[0, 0, 1, 1]])

    processor = SiglipImageProcessor(size={"height": 96, "width": 96})
    with torch.no_grad():
        seen = network(**processor(Image.open(tmp_path / NAMES[2]), return_tensors="pt"))
    np.testing.assert_allclose(found.features, seen.pooler_output[0], atol=0.02)


def test_detr_agrees_with_its_own_post_processing(real_data):
    file = real_data / "flickr30k-images/1000268201.jpg"
    (found,) = detection.detect(VisionSettings().extractor("detr"), {"p": file})

    processor = AutoImageProcessor.from_pretrained(SETTINGS.detr_model, do_resize=False)
    network = AutoModelForObjectDetection.from_pretrained(SETTINGS.detr_model)
    with torch.no_grad():
        output = network(**processor(open_picture(file), return_tensors="pt"))
    (expected,) = processor.post_process_object_detection(output, threshold=0)
    top = expected["scores"].argsort(descending=True)[:20]
    assert found.labels == [
        network.config.id2label[int(label)] for label in expected["labels"][top]
    ]
    assert found.scores == pytest.approx(expected["scores"][top].tolist(), abs=1e-4)
    np.testing.assert_allclose(found.boxes, expected["boxes"][top].clamp(0, 1), atol=1e-4)
    assert "person" in found.labels
    assert found.features.shape == (20 * 2048,)

    settings = VisionSettings(one_per_name=True)
    (distinct,) = detection.detect(settings.extractor("detr"), {"p": file})
    best = {}
    for label, score in zip(expected["labels"].tolist(), expected["scores"].tolist(), strict=True):
        name = network.config.id2label[label]
        best[name] = max(score, best.get(name, 0))
    assert dict(zip(distinct.labels, distinct.scores, strict=True)) == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("name", ["owl", "detr", "boxes", "image", "siglip", "siglip_image"])
def test_each_detector_finds_on_a_card_what_it_does_on_a_cpu(name, tmp_path, detect):
    save_tiny_siglip(tmp_path / "siglip")
    settings = VisionSettings(owl={"size": 96}, siglip={"model": str(tmp_path / "siglip")})
    extractor = settings.extractor("boxes.siglip" if name == "siglip" else name)
    extractor = extractor.model_copy(update={"nouns": (("dog", 3), ("sky", 1), ("hat", 0))})
    boxes, known = [[0, 0, 0.5, 1], [0, 0, 1, 1]], None
    GOLD_BOXES.write(tmp_path / "gold", [GoldBoxes("p", ["people", "scene"], boxes)])
    if name == "siglip":
        known = [Objects("p", ["a", "b"], [None] * 2, [0.9, 0.8], boxes, None)]

    def objects(device):
        files = {"p": tmp_path / NAMES[0]}
        inputs = {"gold_boxes": tmp_path / "gold"} if name == "boxes" else {}
        return next(detection.detect(extractor, files, device, known, **inputs))

    expected = objects("cpu")
    with fake_cuda() as card:
        found = objects("cuda")
    assert "conv2d" in card.calls
    assert found.labels == expected.labels != []
    np.testing.assert_allclose(found.features, expected.features, atol=0.02)


def test_objects_record_their_models_revision_and_another_is_noticed(tmp_path, detect, caplog):
    shard, _ = detect("image")
    made_by = extractor_of(shard)
    assert re.fullmatch("[0-9a-f]{40}", made_by.revision)

    older = made_by.model_copy(update={"revision": "0" * 40})
    with pytest.raises(InputError, match="another revision"):
        stored_scenes(older, None, shard)
    assert DetectedScenes(older, NAMES[:1], tmp_path)[:]
    assert f"at revision {older.revision}, but this machine has {made_by.revision}" in caplog.text


def test_a_stored_faster_rcnn_keeps_the_proposals_that_it_was_trained_with():
    rcnn = {"config": "c.yaml", "weights": None, "classes": None, "threshold": 0.0}
    released = {"extractor": {"name": "detectron2", "objects": 20, "detectron2": rcnn}}
    assert Extractor.parse(upgraded_metadata(released)["extractor"]).detectron2.proposals is None
    new = VisionSettings(detectron2=rcnn).extractor("detectron2")
    assert (
        Extractor.parse(
            upgraded_metadata({"extractor": new.model_dump()})["extractor"]
        ).detectron2.proposals
        == 100
    )


def test_only_a_detection_of_over_an_hour_is_announced():
    rcnn, owl = (VisionSettings().extractor(name) for name in ("detectron2", "owl"))
    assert cost_notice({rcnn: 100, owl: 100}) is None
    notice = cost_notice({rcnn: 30_000, owl: 100})
    assert re.search(r"\d CPU hours.*detectron2 takes .* 30,000 pictures.*GPU.*owl.*stored", notice)


def test_a_detectors_further_options_are_stored_and_must_match(tmp_path):
    strict, lax = (
        Extractor(name="detr", objects=2, options=(("threshold", value),)) for value in (0.9, 0.1)
    )
    OBJECTS.write(tmp_path / "shard", [], extractor=strict)
    assert stored_scenes(strict, None, tmp_path / "shard") == []
    with pytest.raises(InputError, match="another options"):
        stored_scenes(lax, None, tmp_path / "shard")


def test_a_detector_of_a_later_release_asks_for_an_upgrade(tmp_path):
    with pytest.raises(InputError, match=r"'newer' is unknown\. Upgrade"):
        DetectedScenes(Extractor(name="newer", objects=2), [], tmp_path)
