"""A user's four-line corpus, in a folder with an awkward name."""

import json
import os

import pytest
from helpers import build, planned, snakemake, write
from PIL import Image

from groundmt.artifacts import SCORES

CONFIG = """
corpus: mine
corpora:
  mine:
    source: en
    target: no
    references: ["{split}.{lang}.2"]
    image_list: images
    pictures: photos
    network: {embedding: 8, hidden: 8}
    training: {epochs: 1}
    tables: {compare: {systems: [btg, ovc_t]}, seeing: {systems: [ovc]}}
"""
DATA = 'it\'s "my" $(data) é'


@pytest.fixture
def options(tmp_path):
    for split in ("train", "val", "test"):
        write(tmp_path / DATA / f"{split}.en", "a dog\na cat\nthe <s> |||\ndog\n")
        for name in (f"{split}.no", f"{split}.no.2"):
            write(tmp_path / DATA / name, "en hund\nen katt\n<s> ||| den\nhund\n")
    write(tmp_path / DATA / "images", "1.png\n" * 4)
    return ["--configfile", write(tmp_path / "mine.yaml", f"{CONFIG}data: {json.dumps(DATA)}")]


def test_four_lines_train_and_tune_with_a_warning_and_need_no_pictures(tmp_path, options):
    assert "Only 4 training pairs" in build(tmp_path, "compare", *options)
    outputs = tmp_path / "results/mine/en-no/outputs/btg/seed1/test.own.txt"
    assert outputs.read_text() == (tmp_path / DATA / "test.no").read_text()
    rows = SCORES.read(tmp_path / "results/mine/tables/compare.parquet")
    assert {row.system for row in rows} == {"btg", "ovc_t"}
    assert all("nrefs:2" in row.signature for row in rows)


def test_an_edited_picture_is_noticed(tmp_path, options):
    picture, target = write(tmp_path / DATA / "photos/1.png", b""), "results/mine/pictures.parquet"
    Image.new("RGB", (8, 8)).save(picture)
    build(tmp_path, target, *options)
    assert planned(tmp_path, target, *options) == set()
    Image.new("RGB", (9, 9), "red").save(picture)
    os.utime(picture, (0, 0))
    assert planned(tmp_path, target, *options) == {"list_pictures"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["seeing"], "This target needs pictures"),
        (["--config", "serach=1"], "did you mean 'search'"),
        (["--config", "data=elsewhere"], "elsewhere/train.no"),
    ],
)
def test_a_run_that_cannot_work_stops_with_a_message(tmp_path, options, arguments, message):
    result = snakemake(tmp_path, *arguments, *options)
    assert result.returncode != 0
    assert message in result.stdout
    assert "Traceback" not in result.stdout


def test_compare_on_multi30k_downloads_text_and_needs_no_photos(tmp_path):
    rules = planned(tmp_path, "compare", "--config", "corpus=multi30k")
    assert {"download_multi30k", "train", "tune"} <= rules
    assert not rules & {"list_pictures", "annotate", "detect", "embed_words"}
