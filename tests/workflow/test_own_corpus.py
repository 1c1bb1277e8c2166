"""A user's four-line corpus, in a folder with an awkward name."""

import json
import os
from base64 import b64encode

import numpy as np
import pytest
from helpers import build, checked, planned, snakemake, write
from PIL import Image
from workflow.browser import chromium, opened

from groundmt.storage.schemas.results import SCORES

CONFIG = """
corpus: mine
corpora:
  mine:
    source: en
    target: no
    references: ["{split}.{lang}.2"]
    image_list: images
    pictures: photos
    allow: [overlap]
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


def test_markup_in_a_corpus_or_a_name_stays_text_in_the_report(tmp_path, options):
    attack, name = "<script><!-- </script><img src=x onerror=alert(1)>", "=1+1 <script>&\"' $x^"
    for file in ("test.en", "test.no", "theirs"):
        write(tmp_path / DATA / file, f"{attack}\n" * 4)
    systems = {name: {"outputs": f"{DATA}/theirs"}}
    config = {"systems": systems, "corpora": {"mine": {"tables": {"compare": {"systems": [name]}}}}}
    build(tmp_path, "report", *options, write(tmp_path / "more.json", json.dumps(config)))
    with chromium() as browser, opened(browser, tmp_path / "results/mine/report.html") as page:
        assert page.inner_text("#tables .name") == page.input_value("[name=a]") == name
        assert page.inner_text("#findings li").startswith(name)
        assert page.inner_text("#example").count(attack) == 3
        page.fill("[name=search]", attack)
        assert page.inner_text("#count") == "4 of 4 match"
        assert page.locator("img").count() == 0


def test_check_reports_what_it_found(tmp_path, options):
    write(tmp_path / DATA / "train.en", "a dog\na dog\n\nthe bird\n")
    write(tmp_path / DATA / "train.no", "en hund\nen hund\nalene\nfuglen\n")
    write(tmp_path / DATA / "photos/other.png", "")
    output = checked(tmp_path, *options, "--config", "missing=blank")
    for finding in (
        "train: 3 pairs, of 6 and 5 words",
        "unknown words: 37.5% and 50.0%",
        "references: 2",
        "1 training pairs with an empty side, at lines 3",
        "Duplicates: 1 ",
        "Overlap: 4 of the 4 sentences of test",
        "Pictures: 0 of 1 can be read",
    ):
        assert finding in output


def test_an_edited_picture_is_noticed(tmp_path, options):
    picture, target = (
        write(tmp_path / DATA / "photos/1.png", b""),
        "results/mine/pictures/val.parquet",
    )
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
        (["comapre"], "unknown target 'comapre'; did you mean 'compare'"),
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


def test_czech_skips_the_tests_that_it_lacks_and_takes_that_of_2018(tmp_path):
    texts = tmp_path / "multi30k/data/task1"
    both = "train", "val", "test_2016_flickr", "test_2018_flickr"
    for split in (*both, "test_2017_flickr", "test_2017_mscoco"):
        write(texts / f"image_splits/{split}.txt", "1.jpg\n")
        for lang in ("en", "cs")[: 1 + (split in both)]:
            write(texts / f"tok/{split}.lc.norm.tok.{lang}", "a b c d\n")
    table = "tables={compare: {systems: [btg], metrics: [bleu]}}"
    same = "corpora={multi30k_2018: {allow: [overlap]}}"
    build(tmp_path, "--config", "corpus=multi30k_2018", "data=.", "targets=[cs]", table, same)
    rows = (tmp_path / "results/multi30k_2018/tables/compare.csv").read_text().splitlines()[1:]
    assert [row.split(",")[4] for row in rows] == ["100.00", "not run", "not run", "100.00"]


def test_imported_features_need_no_photos(tmp_path, options):
    box, features = (b64encode(np.array(v, "<f4")).decode() for v in ([0, 0, 4, 4], [1, 2, 3]))
    write(tmp_path / DATA / "f.tsv", f"1\t8\t8\t1\t{box}\t{features}\n")
    for split in ("train", "val", "test"):
        np.save(tmp_path / DATA / f"{split}.npy", np.ones((4, 5), np.float32))
    imported = 'corpora={mine: {bottom_up: {tsv: [f.tsv]}, pool5: "{split}.npy"}}'
    widths = {
        f"results/mine/en-no/models/{name}/seed1": w for name, w in (("ovc", 3), ("ovc_i", 5))
    }
    build(tmp_path, *widths, *options, "--config", imported, "detector=bottom_up")
    for model, width in widths.items():
        assert json.loads((tmp_path / model / "model.json").read_text())["feature_width"] == width
