"""A Hindi Visual Genome corpus, with the docs' own fusion layer and another toolkit's output."""

import csv
import re
import shutil

import pytest
from helpers import PROJECT, assert_refused, build, groundmt, write
from PIL import Image

import groundmt as api
from groundmt.storage.schemas.pictures import OBJECTS

CONFIG = """
corpus: hvg
corpora:
  hvg:
    {source: en, target: hi, file: "hvg-{split}.txt", val: dev, pictures: photos, allow: [overlap]}
vision: {shards: 1, resnet_size: 32}
network: {embedding: 16, hidden: 16, embedding_dropout: 0, state_dropout: 0}
training: {epochs: 6, batch_tokens: 40, learning_rate: 0.02}
systems:
  mine: {extends: ovc_i, network: {fusion: "my_fusion:Film"}}
  theirs: {outputs: "theirs.{split}.{lang}"}
tables:
  compare: {systems: [theirs, mine, ovc_t], baseline: theirs, metrics: [bleu, seconds]}
"""
OPTIONS = "--configfile", "config.yaml"
LEFT, RIGHT = "यह एक काली चीज़ है।", "यह एक सफ़ेद चीज़ है।"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Only the box says which half of the picture, and so which translation, is meant."""
    folder = tmp_path_factory.mktemp("hvg")
    picture = Image.new("RGB", (64, 32), "white")
    picture.paste("black", (0, 0, 32, 32))
    picture.save(write(folder / "photos/train.images/7.jpg", b""))
    rows = f'7\t0\t0\t32\t32\tthis "thing\t{LEFT}\n7\t32\t0\t40\t32\tthis "thing\t{RIGHT}\n'
    for split, copies in (("train", 60), ("dev", 1), ("test", 1)):
        write(folder / f"hvg-{split}.txt", rows * copies)
    write(folder / "theirs.test.hi", f"{LEFT}\r\n{RIGHT}")
    docs = (PROJECT / "docs/extending.md").read_text("utf-8")
    layer = re.search(r"```python\n(.*?class Film.*?)```", docs, re.DOTALL)[1]
    assert len(layer.splitlines()) < 30
    write(folder / "my_fusion.py", layer)
    write(folder / "config.yaml", CONFIG)
    build(folder, *OPTIONS)
    return folder


def test_the_layer_learns_from_the_crop_and_outside_output_is_a_row(folder):
    with (folder / "results/hvg/tables/compare.csv").open(encoding="utf-8") as file:
        theirs, mine, blind = csv.DictReader(file)
    assert (theirs["BLEU"], theirs["Seconds per sentence"]) == ("100.00", "not measured")
    assert (mine["BLEU"], mine["BLEU gain"]) == ("100.00", "0.00")
    assert float(blind["BLEU"]) < 90
    assert "theirs is not from groundmt" in theirs["Notes"]


def test_its_folder_needs_the_flag_and_then_takes_new_pictures(folder, tmp_path):
    model = shutil.copytree(folder / "results/hvg/en-hi/models/mine/seed1", tmp_path / "model")
    picture = shutil.copy(folder / "photos/train.images/7.jpg", tmp_path)
    names = ["7.jpg#xywh=32,0,32,32", "7.jpg#xywh=0,0,32,32", "7.jpg#xywh=32,0,32,32"]
    images, lines = write(tmp_path / "list", "\n".join(names)), 'this "thing\n' * 3
    refused = groundmt("translate", model, "--images", images, stdin=lines, quickly=True)
    assert_refused(refused, "pass --trust-code")

    stored = tmp_path / "objects.parquet"
    groundmt("detect", model, "--images", images, "--output", stored, quickly=True)
    assert len(OBJECTS.read(stored)) == 2
    options = "--features", stored, "--trust-code"
    found = groundmt("translate", model, *options, stdin=lines, quickly=True)
    assert found.stdout.splitlines() == [RIGHT, LEFT, RIGHT]

    translator = api.load(model, trust_code=True)
    crops = [f"{picture}#xywh=0,0,32,32", None]
    assert translator.translate(['this "thing', ""], images=crops) == [LEFT, ""]
    with pytest.raises(api.InputError, match="1 lines in sentences"):
        translator.translate(["a"], images=crops)


def test_editing_the_layer_retrains_its_own_systems_alone(folder):
    with (folder / "my_fusion.py").open("a") as file:
        file.write("# Edited.\n")
    output = build(folder, *OPTIONS, "--dry-run")
    assert re.findall(r"output: \S+/models/(\w+)/", output) == ["mine"]
    assert "rule detect:" not in output


def test_a_module_that_the_layer_imports_goes_with_the_model_and_is_watched(folder, tmp_path):
    layer, model = folder / "my_fusion.py", "results/hvg/en-hi/models/mine/seed1"
    write(folder / "parts/film.py", layer.read_bytes())
    write(layer, "from parts.film import Film\n")
    build(folder, model, *OPTIONS)
    moved = api.load(shutil.copytree(folder / model, tmp_path / "model"), trust_code=True)
    picture = f"{folder}/photos/train.images/7.jpg#xywh=0,0,32,32"
    assert moved.translate(['this "thing'], images=[picture]) == [LEFT]
    with (folder / "parts/film.py").open("a") as file:
        file.write("# Edited.\n")
    assert "rule train:" in build(folder, model, *OPTIONS, "--dry-run")
