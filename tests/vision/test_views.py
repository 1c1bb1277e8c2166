"""SigLIP's vectors of views and of words, against those of the whole model."""

import numpy as np
import pytest
import torch
from helpers import save_whole_siglip
from PIL import Image
from transformers import SiglipImageProcessor

from groundmt.filling.words import prompt_words
from groundmt.storage.schemas.grounding import PROMPTED_WORDS
from groundmt.storage.schemas.text import CAPTIONS, MaskedCaption
from groundmt.vision.detection import detect
from groundmt.vision.detectors import VisionSettings
from groundmt.vision.networks.views import patches_inside, view_boxes


@pytest.fixture
def siglip(tmp_path):
    torch.manual_seed(0)
    return save_whole_siglip(tmp_path / "siglip", ["a", "dog", "man's", "{hat}"])


@torch.no_grad()
def test_a_view_is_siglips_own_pooling_of_the_patches_in_it(tmp_path, siglip, device):
    pixels = np.random.default_rng(0).integers(256, size=(50, 70, 3), dtype=np.uint8)
    (picture := Image.fromarray(pixels)).save(tmp_path / "p.png")
    extractor = VisionSettings(views={"model": str(tmp_path / "siglip"), "grid": 2}).extractor(
        "views"
    )
    (found,) = detect(extractor, {"p": tmp_path / "p.png"}, device)
    assert found.boxes[2] == pytest.approx([1 / 3, 0, 1, 2 / 3])

    processor = SiglipImageProcessor(size={"height": 96, "width": 96})
    seen = siglip.vision_model(**processor(picture, return_tensors="pt"))
    top_right = seen.last_hidden_state.view(6, 6, 8)[:4, 2:].reshape(1, 16, 8)
    expected = torch.cat([seen.pooler_output, siglip.vision_model.head(top_right)])
    np.testing.assert_allclose(found.features.reshape(5, 8)[[0, 2]], expected, atol=0.003)


@pytest.mark.parametrize("side", [1, 2, 7, 14])
def test_no_view_is_empty_and_the_parts_cover_the_picture(side):
    for grid in range(1, 9):
        whole, *parts = inside = patches_inside(view_boxes(grid), side)
        assert inside.any(1).all()
        assert whole.all()
        assert torch.stack(parts).any(0).all()


@torch.no_grad()
def test_the_most_masked_words_are_read_as_plain_lower_case_text(tmp_path, siglip):
    words = ["Dog", "man&apos;s", "Dog", "cat"]
    CAPTIONS.write(tmp_path / "captions", [MaskedCaption(None, words, ["<animals>"] * 4)])
    files = tmp_path / "captions", tmp_path / "words"
    prompt_words(*files, str(tmp_path / "siglip"), ["a {}", "{} {hat}"], most=2)
    dog, mans = PROMPTED_WORDS.read(tmp_path / "words")
    assert (dog.word, mans.word) == ("Dog", "man&apos;s")
    ids = torch.tensor([[2, 3], [3, 5], [2, 4], [4, 5]])
    expected = siglip.text_model(torch.nn.functional.pad(ids, (0, 6))).pooler_output
    np.testing.assert_allclose([*dog.vectors, *mans.vectors], expected, atol=1e-5)
