"""The detector `owl`: its nouns, its choice of objects, and the real network."""

import numpy as np
import pytest
import torch
from torchvision.ops import box_convert, box_iou
from transformers import AutoModelForZeroShotObjectDetection, AutoProcessor

from groundmt.corpus.pictures.files import open_picture
from groundmt.runtime import InputError
from groundmt.storage.schemas.pictures import NOUNS
from groundmt.storage.schemas.text import MENTIONS, SENTENCES, Mentions, Sentence
from groundmt.vision.detection import detect
from groundmt.vision.detectors import VisionSettings
from groundmt.vision.extractor import Extractor
from groundmt.vision.nouns import count_nouns
from groundmt.vision.selection import keep_objects

CAPTIONS = {
    "train:1": "a Dog in black at a traffic light",
    "train:2": "a man and his dog have fun",
}


@pytest.fixture
def nouns(tmp_path):
    rows = [Sentence(id, id[:-2], 1, "p", text.split(), []) for id, text in CAPTIONS.items()]
    SENTENCES.write(tmp_path / "text", rows, train="train")

    def run(most, words=None, mentions=None):
        file = None if mentions is None else tmp_path / "mentions"
        if file:
            MENTIONS.write(file, mentions)
        count_nouns(tmp_path / "text", tmp_path / "nouns", most, words, file)
        return NOUNS.read(tmp_path / "nouns")

    return run


def test_the_nouns_are_the_visible_heads_of_the_training_phrases(nouns):
    mentions = [
        Mentions("train:1", [0, 3, 5], [2, 4, 8], ["animals", "clothing", "other"], []),
        Mentions("train:2", [0, 3, 6], [2, 5, 7], ["people", "animals", "notvisual"], []),
    ]
    assert nouns(9, mentions=mentions) == [("dog", 2), ("light", 1), ("man", 1)]
    assert nouns(1, mentions=mentions) == [("dog", 2)]
    with pytest.raises(InputError, match="No training sentence is in Entities"):
        nouns(9, mentions=[])


def test_without_entities_a_list_is_ranked_by_the_training_captions(nouns):
    assert nouns(9, ("cat", "traffic light", "dog")) == [
        ("dog", 2),
        ("traffic light", 1),
        ("cat", 0),
    ]
    ours = nouns(400)
    assert ours[:4] == [("dog", 2), ("man", 1), ("light", 1), ("woman", 0)]
    assert len(ours) > 250


@pytest.mark.parametrize(
    ("one_per_name", "regions", "kept"),
    [(False, None, [0, 1, 2]), (True, None, [0, 2, 3]), (True, [7, 8, 7, 8, 9], [0, 3, 4])],
)
def test_which_candidates_are_kept(one_per_name, regions, kept):
    extractor = Extractor(name="owl", objects=3, one_per_name=one_per_name)
    assert keep_objects(["man", "man", "boy", "person", "dog"], extractor, regions) == kept


def test_its_objects_are_the_networks_own_with_the_frequencies_added(real_data):
    file, settings = (
        real_data / "flickr30k-images/1000268201.jpg",
        VisionSettings(owl={"size": 384}),
    )
    counts = {"girl": 49, "dress": 9, "stairs": 9, "house": 19, "flower": 4, "submarine": 4}
    extractor = settings.extractor("owl").model_copy(update={"nouns": (*counts.items(),)})
    (found,) = detect(extractor, {"p": file})

    size = {"height": 384, "width": 384}
    processor = AutoProcessor.from_pretrained(settings.owl.model, size=size)
    network = AutoModelForZeroShotObjectDetection.from_pretrained(settings.owl.model)
    with torch.no_grad():
        given = processor(text=[list(counts)], images=open_picture(file), return_tensors="pt")
        output = network(**given, interpolate_pos_encoding=True)
    boxes = box_convert(output.pred_boxes[0], "cxcywh", "xyxy").clamp(0, 1)
    patches = torch.cdist(torch.tensor(found.boxes), boxes).argmin(1)
    np.testing.assert_allclose(found.boxes, boxes[patches], atol=0.005)
    for label, score, patch in zip(found.labels, found.scores, patches, strict=True):
        logit = output.logits[0, patch, list(counts).index(label)]
        expected = (logit + 0.5 * np.log((counts[label] + 1) / 100)).sigmoid()
        assert score == pytest.approx(float(expected), rel=0.05)
    np.testing.assert_allclose(
        found.features.reshape(len(patches), -1),
        output.image_embeds.flatten(0, 2)[patches],
        atol=0.1,
    )

    assert "girl" in found.labels[:2]
    assert len(set(found.labels)) == len(found.labels) >= 5
    assert found.scores == sorted(found.scores, reverse=True)
    assert box_iou(boxes[patches], boxes[patches]).triu(1).max() <= 0.41
