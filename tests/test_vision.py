import numpy as np
import pytest
import torch
from helpers import save_tiny_siglip, write
from PIL import Image
from transformers import (
    AutoImageProcessor,
    AutoModel,
    AutoModelForObjectDetection,
    SiglipImageProcessor,
)

from groundmt.artifacts import GOLD_BOXES, OBJECTS, GoldBoxes, Objects
from groundmt.corpus.pictures import list_pictures, open_picture
from groundmt.errors import InputError
from groundmt.settings.stages import VisionSettings
from groundmt.systems.scenes import DetectedScenes, stored_scenes
from groundmt.vision import detection
from groundmt.vision.detection import detect_shard
from groundmt.vision.extractor import Extractor
from groundmt.vision.regions import pool_boxes
from groundmt.vision.store import read_scenes

SETTINGS = VisionSettings(objects=2)
NAMES = [f"{number}.png" for number in range(5)]


@pytest.fixture
def detect(tmp_path):
    random = np.random.default_rng(0)
    for number, name in enumerate(NAMES):
        pixels = random.integers(256, size=(64, 64 + 32 * (number == 2), 3), dtype=np.uint8)
        Image.fromarray(pixels).save(tmp_path / name)
    image_list = write(tmp_path / "list", "\n".join([*NAMES, "gone.png"]))
    list_pictures(tmp_path / "manifest", tmp_path, "blank", [image_list])

    def run(name, gold_boxes=None):
        shards = [tmp_path / "objects" / f"{shard}.parquet" for shard in range(2)]
        for shard, path in enumerate(shards):
            extractor = Extractor.named(name, SETTINGS)
            detect_shard(tmp_path / "manifest", path, tmp_path, extractor, shard, 2, gold_boxes)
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


def test_new_pictures_give_the_stored_objects(tmp_path, detect):
    folder, extractor = detect("detr")[0].parent, Extractor.named("detr", SETTINGS)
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
    with pytest.raises(InputError, match="The model takes objects from"):
        stored_scenes(Extractor.named("image", SETTINGS), images, folder)


def test_siglip_joins_the_whole_picture_to_each_boxs_patches(tmp_path, detect):
    network = save_tiny_siglip(tmp_path / "siglip")
    settings = VisionSettings(siglip={"model": str(tmp_path / "siglip"), "size": 96, "objects": 2})
    extractor = Extractor.named("detr", SETTINGS).through_siglip(settings)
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


def test_detr_agrees_with_its_own_post_processing(real_data):
    file = real_data / "flickr30k-images/1000268201.jpg"
    (found,) = detection.detect(Extractor.named("detr", VisionSettings()), {"p": file})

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
