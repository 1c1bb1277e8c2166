"""Faster R-CNN in its conda environment, on real photos, with random weights."""

import json
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import yaml
from helpers import assert_refused, build, groundmt, snakemake, write

from groundmt.storage.schemas.pictures import OBJECTS

WEIGHTS = "results/mine/objects/detectron2.safetensors"
SHARD, VAL = (f"results/mine/objects/detectron2/{name}/shard0.parquet" for name in ("train", "val"))


def configure(folder, photos, **detectron2):
    for split in ("train", "val", "test"):
        for lang in ("en", "de"):
            write(folder / f"{split}.{lang}", "a b\n" * len(photos))
    write(folder / "images", "\n".join(photo.name for photo in photos))
    corpus = {"source": "en", "target": "de", "image_list": "images", "pictures": "photos"}
    settings = {
        "corpus": "mine",
        "corpora": {"mine": {**corpus, "detector": "detectron2"}},
        "vision": {"shards": 1, "detectron2": detectron2},
        "network": {"embedding": 8, "hidden": 8},
        "training": {"epochs": 1},
    }
    return ["--configfile", write(folder / "mine.yaml", yaml.dump(settings))]


@pytest.fixture(scope="module")
def photos(real_data):
    return sorted((real_data / "flickr30k-images").iterdir())[:20]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, photos):
    if not shutil.which("conda"):
        pytest.skip("conda is not on the PATH")
    folder = tmp_path_factory.mktemp("detectron2")
    (folder / "photos").mkdir()
    for photo in photos:
        shutil.copy(photo, folder / "photos")
    build(folder, WEIGHTS, "--use-conda", "--conda-create-envs-only", *configure(folder, photos))
    (python,) = folder.glob(".snakemake/conda/*/bin/python")
    peer = Path(__file__).with_name("detectron2_peer.py")
    subprocess.run([python, "-I", peer, *photos], cwd=folder, check=True)
    return folder


def test_its_objects_are_the_predictors_own_and_feed_a_training(folder, photos, monkeypatch):
    options = configure(folder, photos, config="quick.yaml", weights="weights.pth", threshold=0)
    # The other stages run without conda, which spares their two environments.
    build(folder, "results/mine/pictures/train.parquet", *options)
    build(folder, SHARD, VAL, "--use-conda", *options)

    expected, rows = (
        json.loads((folder / "expected.json").read_text()),
        OBJECTS.read(folder / SHARD),
    )
    assert len(rows) == len(expected) == 20
    for row in rows:
        own = expected[row.image]
        assert (len(row.labels), row.labels) == (20, own["labels"])
        assert row.scores == pytest.approx(own["scores"], abs=1e-5)
        np.testing.assert_allclose(np.multiply(row.boxes, own["size"] * 2), own["boxes"], atol=0.01)
        features = np.reshape(row.features, (20, 2048))
        np.testing.assert_allclose(features[0], own["first_features"], rtol=2e-3, atol=1e-4)

    model = "results/mine/en-de/models/ovc/seed1"
    assert "rule detect:" not in build(folder, model, *options)
    card = json.loads((folder / model / "model.json").read_text())
    assert (card["extractor"]["name"], card["feature_width"]) == ("detectron2", 2048)

    monkeypatch.chdir(folder)
    images = "--images", write(folder / "new", f"photos/{rows[0].image}\n")
    assert_refused(groundmt("translate", model, *images, stdin="a"), "Run `groundmt detect`")
    groundmt(
        "detect", model, *images, "--output", "new.parquet", "--use-conda", "--weights", WEIGHTS
    )
    assert OBJECTS.read(folder / "new.parquet")[0].labels == rows[0].labels
    assert groundmt("translate", model, "--features", "new.parquet", stdin="a").stdout.strip()


def assert_stopped(result, fix):
    assert result.returncode != 0
    assert fix in result.stdout
    assert "--config detector=detr" in result.stdout
    assert "Traceback" not in result.stdout


def test_without_weights_it_stops_and_names_both_fixes(folder, photos):
    options = configure(folder, photos, weights="absent.pth")
    result = snakemake(folder, WEIGHTS, "--use-conda", *options)
    assert_stopped(result, "Set `vision.detectron2.weights`")


@pytest.mark.skipif(bool(find_spec("detectron2")), reason="detectron2 is installed")
def test_without_detectron2_it_stops_before_any_training_and_names_both_fixes(tmp_path):
    result = snakemake(tmp_path, "table2", "--cores", 1, "--config", "detector=detectron2")
    assert_stopped(result, "--use-conda")
    assert "rule train:" not in result.stdout
