"""The tables of `multi30k_held_out`, on a tiny corpus whose pictures' colours name the animals."""

import csv
import shutil

import pytest
import torch
from helpers import build, planned, save_whole_siglip, write
from PIL import Image

import groundmt
from groundmt.storage.files import read_lines
from groundmt.storage.schemas.text import CAPTIONS, PAIRS

SIZES = {"train": 45, "val": 4, "test_2016_flickr": 4}
ANIMALS = [("dog", "hund", "red"), ("cat", "katze", "lime"), ("horse", "pferd", "blue")]
CONFIG = """
corpus: multi30k_held_out
data: data
seeds: [1]
corpora: {multi30k_held_out: {hold_out: {pictures: 9}}}
vision: {views: {model: siglip, grid: 2}}
network: {embedding: 16, hidden: 16, embedding_dropout: 0, state_dropout: 0}
training: {epochs: 1}
search: {beam: 1, max_length: 5}
tuning: {iterations: 0}
filler:
  shape: {embedding: 8, hidden: 8}
  on_text: {epochs: 3}
  on_pictures: {epochs: 30, learning_rate: 0.01}
tables:
  gain: {metrics: [bleu]}
  gain_btg: {metrics: [bleu, awareness]}
  gain_joined: {systems: [joined_filled_degraded], metrics: [bleu]}
"""
OPTIONS = "--configfile", "config.yaml"
RESULTS = "results/multi30k_held_out"


def has_photo(line):
    return line % 4 != 3


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each caption has its picture's name in it, which so shows where the caption has got to."""
    folder = tmp_path_factory.mktemp("held_out")
    data, text = folder / "data", folder / "data/multi30k/data/task1"
    for split, size in SIZES.items():
        rows = [(f"{split[:2]}{line}", *ANIMALS[line % 3]) for line in range(size)]
        for file, lines in {
            f"tok/{split}.lc.norm.tok.en": [f"a {en} runs to {name}" for name, en, _, _ in rows],
            f"tok/{split}.lc.norm.tok.de": [f"ein {de} läuft zu {name}" for name, _, de, _ in rows],
            f"image_splits/{split}.txt": [f"{name}.jpg" for name, *_ in rows],
        }.items():
            write(text / file, "\n".join(lines))
        for line, (name, animal, _, color) in enumerate(rows):
            captions = (
                f"[/EN#1/animals A {animal}] runs to {name}\n{name} has [/EN#1/animals {animal}]"
            )
            write(data / f"flickr30k-entities/Sentences/{name}.txt", captions)
            if has_photo(line):
                photo = write(data / f"flickr30k-images/{name}.jpg", b"")
                Image.new("RGB", (32, 32), color).save(photo)
    torch.manual_seed(0)
    save_whole_siglip(folder / "siglip", [animal for animal, *_ in ANIMALS])
    write(folder / "config.yaml", CONFIG)
    build(folder, "gain", "gain_btg", "gain_joined", *OPTIONS)
    return folder


def test_the_test_has_the_drawn_photos_and_no_caption_of_theirs_is_trained_on(folder):
    test, training = (
        {pair.source[-1] for pair in PAIRS.read(folder / f"{RESULTS}/en-de/pairs/{split}.parquet")}
        for split in ("held_out", "train")
    )
    drawn = test - {"te0", "te1", "te2"}
    assert (len(test), len(drawn)) == (12, 9)
    assert all(has_photo(int(name[2:])) for name in drawn)
    assert training == {f"tr{line}" for line in range(45)} - drawn

    captions = CAPTIONS.read(folder / f"{RESULTS}/entities/train/en.captions.parquet")
    assert len(captions) == 2 * len(training)
    assert test.isdisjoint(token for caption in captions for token in caption.tokens)


def test_the_picture_gives_back_every_masked_word_and_the_twin_cannot(folder):
    with (folder / f"{RESULTS}/tables/gain_btg.csv").open(encoding="utf-8") as file:
        twin, grounded = csv.DictReader(file)
    assert (twin["BLEU gain"], twin["Awareness"]) == ("baseline", "no picture")
    assert float(twin["BLEU"]) < 80
    assert float(grounded["BLEU"]) == 100
    assert float(grounded["Awareness p"]) < 0.05
    assert "other captions in Entities" in twin["Notes"]


def test_a_moved_model_masks_new_text_and_fills_it_from_new_pictures(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(folder)
    shutil.copytree(f"{RESULTS}/en-de/models/filled_btg_degraded/seed1", tmp_path / "model")
    pictures = [f"data/flickr30k-images/va{line}.jpg" for line in (1, 2)]
    found = groundmt.load(tmp_path / "model").translate(["a dog runs"] * 2, pictures, degrade=True)
    assert found == ["ein katze läuft", "ein pferd läuft"]


def test_with_no_mask_a_stored_or_a_new_filled_system_translates_as_its_translator(folder):
    model = f"{RESULTS}/en-de/models/filled/seed1"
    build(folder, model, *OPTIONS)
    names = "ovc_t", "filled", "kept"
    outputs = [f"{RESULTS}/en-de/outputs/{name}/seed1/held_out.own.txt" for name in names]
    build(folder, *outputs, *OPTIONS, "--config", f"systems={{kept: {{model: {model}}}}}")
    own, *others = (read_lines(folder / file) for file in outputs)
    assert len(own) == 12
    assert others == [own, own]


def test_another_grid_trains_only_the_filler_that_looks(folder):
    twin, grounded = (
        f"{RESULTS}/fillers/{sight}/seed1.safetensors" for sight in ("text", "picture")
    )
    other = *OPTIONS, "--config", "vision={views: {grid: 0}}"
    assert planned(folder, twin, *other) == set()
    assert planned(folder, grounded, *other) == {"detect", "finish_filler"}
