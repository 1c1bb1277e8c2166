"""A filler on generated captions, whose noun only the text and whose colour only a view tells."""

import numpy as np
import pytest
import torch

from groundmt.filling.model import Filler
from groundmt.filling.settings import FillerShape, PictureSchedule, TextSchedule
from groundmt.filling.training import count_right, train_on_pictured, train_on_text
from groundmt.runtime import InputError
from groundmt.storage.schemas.grounding import PROMPTED_WORDS, PromptedWord
from groundmt.storage.schemas.pictures import OBJECTS, PICTURES, Objects, Picture
from groundmt.storage.schemas.text import CAPTIONS, MaskedCaption
from groundmt.vision.extractor import Extractor
from groundmt.vision.store import BLANK, Scene, read_scenes

COLORS, SOUNDS = ["red", "blue", "green"], {"dog": "barks", "cat": "purrs"}
WORDS = [*COLORS, *SOUNDS]


def caption_and_views(number, random):
    """Both animals are there, each in a view of its own, and the caption is about one of them."""
    colors = dict(zip(SOUNDS, random.choice(COLORS, 2), strict=True))
    parts = [np.isin(WORDS, pair) for pair in random.permutation([*colors.items()])]
    views = np.stack([np.mean(parts, 0), *parts]).astype(np.float16)
    animal = random.choice([*SOUNDS])
    rest = [SOUNDS[animal], *["today"] * (number % 2)]
    tokens, degraded = ["a", colors[animal], animal, *rest], ["a", "<color>", "<animals>", *rest]
    boxes = [[0, 0, 1, 1]] * 3
    seen = Objects(str(number), ["view"] * 3, [None] * 3, [1] * 3, boxes, views.flatten())
    return MaskedCaption(str(number), tokens, degraded), seen


def train(folder, device="cpu", epochs=25):
    random, extractor = np.random.default_rng(0), Extractor(name="views", objects=3)
    for split, numbers in {"train": range(200), "val": range(200, 260)}.items():
        captions, views = zip(*(caption_and_views(n, random) for n in numbers), strict=True)
        CAPTIONS.write(folder / split, captions)
        OBJECTS.write(folder / f"{split}.views", views, extractor=extractor)
    vectors = np.eye(len(WORDS))[:, None].tolist()
    PROMPTED_WORDS.write(folder / "words", map(PromptedWord, WORDS, vectors))

    text = {
        "captions": folder / "train",
        "val_captions": folder / "val",
        "seed": 1,
        "device": device,
    }
    shape, first = FillerShape(embedding=8, hidden=8), TextSchedule(epochs=epochs)
    train_on_text(**text, filler=folder / "first", shape=shape, schedule=first)
    text |= {
        "start": folder / "first",
        "schedule": PictureSchedule(epochs=epochs, learning_rate=0.01),
    }
    train_on_pictured(**text, filler=folder / "twin")
    views = {"objects": [folder / "train.views"], "val_objects": [folder / "val.views"]}
    train_on_pictured(**text, **views, prompted=folder / "words", filler=folder / "grounded")
    return text


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    train(folder := tmp_path_factory.mktemp("fillers"))
    return folder


@pytest.fixture(scope="module")
def val(folder):
    return CAPTIONS.read(folder / "val"), read_scenes([folder / "val.views"])


def test_a_colour_is_taken_from_the_view_of_its_own_noun(folder, val):
    assert count_right(Filler.load(folder / "grounded"), *val) == (120, 120)


def test_the_twin_finds_the_nouns_and_guesses_the_colours(folder, val):
    rows, _ = val
    filled = Filler.load(folder / "twin").fill([row.degraded for row in rows], [])
    assert [tokens[2:] for tokens in filled] == [row.tokens[2:] for row in rows]
    assert {tokens[1] for tokens in filled} <= {*COLORS}
    assert sum(tokens == row.tokens for tokens, row in zip(filled, rows, strict=True)) < 30


def test_only_masks_change_and_no_sentence_depends_on_its_batch(folder, val):
    (rows, scenes), filler = val, Filler.load(folder / "grounded")
    sentences = [[], ["␛lcolor>", "unknown"], ["<people>"], *(row.degraded for row in rows[:6])]
    seen = [BLANK] * 3 + [scenes[row.image] for row in rows[:6]]
    together = filler.fill(sentences, seen)
    assert together == [filler.fill([s], [v])[0] for s, v in zip(sentences, seen, strict=True)]
    assert together[:2] == sentences[:2]
    assert together[2][0] in WORDS


def test_with_no_picture_only_the_text_counts(folder, val):
    (rows, _), filler = val, Filler.load(folder / "grounded")
    filler.network.eval()
    blank = filler.scores([rows[0].degraded], [BLANK])
    filler.network.picture = None
    torch.testing.assert_close(blank, filler.scores([rows[0].degraded], []))


def test_views_of_another_shape_are_refused(folder):
    scene = Scene(["view"], np.zeros((1, 5), np.float16))
    with pytest.raises(InputError, match=r"takes \(3, 5\) features, not \(1, 5\)"):
        Filler.load(folder / "grounded").fill([["<color>"]], [scene])


def test_the_second_phase_has_only_the_captions_whose_picture_is_there(tmp_path):
    text = train(tmp_path, epochs=1)
    pictures = (Picture(str(n), "file" if n < 50 else None, None) for n in range(200))
    PICTURES.write(tmp_path / "manifest", pictures)
    train_on_pictured(**text, manifest=tmp_path / "manifest", filler=tmp_path / "one")
    CAPTIONS.write(tmp_path / "train", CAPTIONS.read(tmp_path / "train")[:50])
    train_on_pictured(**text, filler=tmp_path / "other")
    one, other, of_all = ((tmp_path / name).read_bytes() for name in ("one", "other", "twin"))
    assert one == other != of_all


def test_a_filler_from_any_device_scores_alike_on_the_cpu(tmp_path, val, device):
    train(tmp_path, device, epochs=1)
    (row, *_), scenes = val
    fillers = (Filler.load(tmp_path / "grounded", each) for each in (device, "cpu"))
    found = []
    for filler in fillers:
        filler.network.eval()
        found.append(filler.scores([row.degraded], [scenes[row.image]]).cpu())
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)


def test_a_corpus_with_no_mask_is_refused(tmp_path):
    CAPTIONS.write(file := tmp_path / "captions", [MaskedCaption(None, ["a"], ["a"])])
    with pytest.raises(InputError, match="No training word is masked"):
        train_on_text(file, file, tmp_path / "filler", FillerShape(), TextSchedule(), seed=1)
