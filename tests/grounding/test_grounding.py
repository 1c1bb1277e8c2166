"""Eq. 7, 8, 12 and 13 worked by hand, through their stages."""

import re

import numpy as np
import pytest
import torch
from helpers import pairs_of, write_pairs
from transformers import AutoModel, AutoTokenizer

from groundmt.grounding.embedding import Embedder
from groundmt.grounding.relevance import is_relevant, measure_similarity
from groundmt.grounding.settings import GroundingSettings
from groundmt.grounding.threshold import apply_gamma, best_gamma, decide_relevance, overlaps_any
from groundmt.grounding.vectors import WordVectors
from groundmt.grounding.weights import count_target_words, weigh_target_words
from groundmt.storage.schemas.grounding import RELEVANCE, SIMILARITY, WORD_WEIGHTS, Similarity
from groundmt.storage.schemas.pictures import OBJECTS, Objects
from groundmt.storage.schemas.text import (
    DEGRADED,
    MENTIONS,
    SENTENCES,
    Degraded,
    Mentions,
    Sentence,
)

VECTORS = {
    "dog": (5, 0), "runs": (0, 2), "<animals>": (-1, 0),
    "puppy": (4, 3), "shoe": (-4, 3), "kite": (-3, -4),
    "hund": (4, 3), "der": (3, 4), "läuft": (-1, 1),
}  # fmt: skip
BOXES = [[0, 0, 0.5, 0.5], [0.5, 0.5, 1, 1], [0, 0.5, 0.5, 1]]


@pytest.fixture
def vectors(tmp_path):
    WordVectors.of("toy", VECTORS, np.float32(list(VECTORS.values()))).write(tmp_path / "vectors")
    return tmp_path / "vectors"


@pytest.fixture
def measure(tmp_path, vectors):
    labels = ["puppy", "shoe", "kite"]
    row = Objects("p", labels, [None] * 3, [1] * 3, BOXES, np.zeros(3, np.float16))
    OBJECTS.write(tmp_path / "objects", [row])
    sentences = [
        Sentence("train:1", "train", 1, "p", ["dog", "runs"], []),
        Sentence("train:2", "train", 2, "missing", ["dog"], []),
        Sentence("val:1", "val", 1, "p", ["runs"], []),
    ]

    def run(degraded=None, split="train"):
        rows = [row for row in sentences if row.split == split]
        SENTENCES.write(tmp_path / "sentences", rows, train="train")
        paths = tmp_path / "sentences", [tmp_path / "objects"], vectors, vectors, tmp_path / "oss"
        measure_similarity(*paths, degraded)
        return {row.id: row.oss for row in SIMILARITY.read(tmp_path / "oss")}

    return run


def decide(folder, gamma, mentions=None):
    decide_relevance(folder / "oss", [folder / "objects"], folder / "d", gamma, mentions)
    return dict(RELEVANCE.read(folder / "d")), RELEVANCE.about(folder / "d")


def test_eq_7(measure):
    oss = measure()
    assert oss["train:1"] == pytest.approx([0.8, 0.6, -0.6])
    assert oss["train:2"] == []


def test_hard_maskings_oss_is_from_the_degraded_words(tmp_path, measure):
    row = Degraded("train:1", ["<animals>", "runs"], [True, False], True)
    DEGRADED.write(tmp_path / "degraded", [row])
    assert measure(tmp_path / "degraded")["train:1"] == pytest.approx([0.6, 0.8, 0.6])


def test_eq_8(tmp_path, measure):
    measure()
    assert decide(tmp_path, 0.48)[0]["train:1"] == [True, True, False]
    assert is_relevant(np.float32([0.5]), 0.5).tolist() == [False]


def test_auto_gamma_is_fitted_to_the_training_boxes_alone(tmp_path, measure):
    measure()
    rows = [Mentions("train:1", [], [], [], BOXES[:1]), Mentions("val:1", [], [], [], BOXES[1:])]
    MENTIONS.write(tmp_path / "mentions", rows)
    d, about = decide(tmp_path, "auto", tmp_path / "mentions")
    assert d == {"train:1": [True, False, False], "train:2": []}
    figures = [about[name] for name in ("gamma", "relevant_share", "auc", "f1")]
    assert figures == pytest.approx([0.7, 1 / 3, 1, 1])

    assert measure(split="val") == {"val:1": pytest.approx([0.6, 0.6, -0.8])}
    apply_gamma(tmp_path / "oss", tmp_path / "d", tmp_path / "val")
    assert dict(RELEVANCE.read(tmp_path / "val")) == {"val:1": [False] * 3}
    assert RELEVANCE.about(tmp_path / "val") == about


def test_auto_gamma_without_boxes_is_the_median(tmp_path, measure):
    measure()
    assert decide(tmp_path, "auto")[1]["gamma"] == pytest.approx(0.60001)


def test_auto_gamma_does_not_part_cosines_that_differ_by_rounding():
    oss = np.float32([0.9, 0.6000001, 0.6000001, 0.6, 0.2, 0.1])
    truth = np.array([True, True, True, False, False, False])
    assert best_gamma(oss, truth) == pytest.approx(0.4)
    assert not is_relevant(oss[1:4], best_gamma(oss[1:4], truth[1:4])).any()


def test_the_median_does_not_part_cosines_that_differ_by_rounding(tmp_path, measure):
    measure()
    row = Similarity("train:1", "train", "p", [0.9, 0.6000001, 0.6, 0.6, 0.1])
    SIMILARITY.write(tmp_path / "oss", [row], model="toy", train="train")
    assert decide(tmp_path, "auto")[0]["train:1"] == [True, False, False, False, False]


@pytest.mark.parametrize(("gamma", "warns"), [(-0.9, True), (0.0, False), (0.9, True)])
def test_a_lopsided_gamma_gets_a_warning(tmp_path, measure, caplog, gamma, warns):
    measure()
    decide(tmp_path, gamma)
    assert ("Nearly all or nearly no" in caplog.text) == warns


def test_overlap_of_a_half_counts():
    boxes = [[0, 0, 1, 0.5], [0, 0, 1, 0.49], [0.2, 0.2, 0.2, 0.2]]
    assert overlaps_any(boxes, [[0, 0, 1, 1]]).tolist() == [True, False, False]
    assert overlaps_any(boxes, []).tolist() == [False] * 3


def test_eq_12_and_13(tmp_path, vectors):
    rows = pairs_of(["dog runs", "runs"], ["der hund läuft", "der der"])
    pairs = write_pairs(tmp_path / "pairs", rows)
    masks = [Degraded("train:1", [], [True, False], True), Degraded("train:2", [], [False], True)]
    DEGRADED.write(tmp_path / "degraded", masks)
    count_target_words(pairs, tmp_path / "f")
    weigh_target_words(
        pairs, tmp_path / "degraded", tmp_path / "f", vectors, vectors, tmp_path / "q"
    )

    first, second = WORD_WEIGHTS.read(tmp_path / "q")
    # Only "dog" counts, and the negative cosine is clamped. In training, "der" occurs three times.
    assert first.tvs == pytest.approx([0.6, 0.8, 0])
    assert first.q == pytest.approx([0.2, 0.8, 0])
    assert second.q == [0, 0]


def test_a_word_is_embedded_alone_as_the_mean_of_its_pieces(device):
    name = GroundingSettings().embedding_model
    found = Embedder(name, device).embed(["dog", "skateboarder", "&apos;s", "<people>", "\u200b"])
    tokenizer, network = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    for token, word in [
        ("skateboarder", "skateboarder"),
        ("&apos;s", "'s"),
        ("<people>", "people"),
    ]:
        with torch.no_grad():
            mean = (
                network(**tokenizer(word, return_tensors="pt")).last_hidden_state[0, 1:-1].mean(0)
            )
        assert found[[token]][0] == pytest.approx((mean / mean.norm()).numpy(), abs=1e-4)
    assert not found[["\u200b"]].any()
    assert re.fullmatch("[0-9a-f]{40}", found.revision)
