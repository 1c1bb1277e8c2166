"""A run that exits 0 leaves what a run in an empty folder would, and trains only what it must."""

import csv
import json
import os
import re
import shutil
from itertools import chain

import pytest
import yaml
from helpers import (
    assert_refused,
    build,
    copy_of_project,
    groundmt,
    planned,
    snakemake,
    started,
    wait_for,
    write,
    write_cipher,
)
from PIL import Image
from workflow.random_edits import save_tiny_resnet, trained_in

from groundmt import load
from groundmt.runtime.version import VERSION
from groundmt.storage.files import read_lines
from groundmt.storage.schemas.pictures import OBJECTS

CONFIG = """
corpus: mine
corpora:
  mine: {source: en, target: de, text: "corpus.{lang}", sets: {news: {text: "news.{lang}"}}}
network: {embedding: 8, hidden: 8}
training: {epochs: 1}
search: {max_length: 5}
tuning: {iterations: 1, nbest: 5}
systems: {theirs: {outputs: "theirs.{split}"}}
tables:
  compare: {systems: [btg, ovc_t], metrics: [bleu]}
  outside: {systems: [theirs], sets: [news], metrics: [bleu]}
"""
OPTIONS = "compare", "outside", "--configfile", "config.yaml"
RESULTS, MODELS = "results/mine", "results/mine/en-de/models"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    write_cipher(folder, {"corpus": 100, "news": 10, "t17": 10, "more": 150})
    shutil.copy(folder / "news.de", folder / "theirs.news")
    write(folder / "config.yaml", CONFIG)
    build(folder, *OPTIONS)
    return folder


@pytest.fixture
def folder(built, tmp_path):
    """A copy as `cp -r` makes it, in which every file has a new time."""
    return shutil.copytree(built, tmp_path / "copy", copy_function=shutil.copy)


def changed(**settings):
    """Options that lay these keys over the config."""
    return *OPTIONS, "--config", *(f"{key}={json.dumps(value)}" for key, value in settings.items())


def bleu(folder, table):
    with (folder / RESULTS / f"tables/{table}.csv").open(encoding="utf-8") as file:
        return {(row["Set"], row["System"]): float(row["BLEU"]) for row in csv.DictReader(file)}


def sets_of(folder):
    return {file.stem: read_lines(file) for file in (folder / RESULTS).glob("splits/*.en")}


def replace_by_an_older_file(file, lines):
    os.utime(write(file, "\n".join(lines)), (1, 1))


def test_a_copy_has_nothing_to_do_and_still_sees_a_new_setting_without_snakemakes_notes(folder):
    assert planned(folder, *OPTIONS) == set()
    shutil.rmtree(folder / ".snakemake")
    os.utime(folder / "corpus.en", (4e9, 4e9))
    assert planned(folder, *OPTIONS) == set()
    assert trained_in(build(folder, *changed(training={"epochs": 2}))) == {"ovc_t"}


@pytest.mark.parametrize(
    ("settings", "absent"),
    [
        ({"systems": {"theirs": {"outputs": "thiers.{split}"}}}, "thiers.news"),
        ({"tables": {"outside": {"sets": ["news", "test"]}}}, "theirs.test"),
        ({"corpora": {"mine": {"arpa": "my.arpa"}}}, "my.arpa"),
        ({"corpora": {"mine": {"monolingual": ["mono.{lang}"]}}}, "mono.de"),
        ({"corpora": {"mine": {"sets": {"news": {"text": "nwes.{lang}"}}}}}, "nwes.de"),
    ],
)
def test_an_absent_file_stops_a_run_and_a_check_though_the_old_table_is_there(
    folder, settings, absent
):
    options = changed(**settings, training={"epochs": 2})
    for command in ("run", "check"):
        result = groundmt(command, *options, cwd=folder, quickly=True)
        assert_refused(result, f"(?s)not there.*\n  {absent}")


def test_older_files_in_place_of_the_corpus_and_of_outputs_are_noticed(folder):
    assert bleu(folder, "outside") == {("news", "theirs"): 100}
    replace_by_an_older_file(folder / "theirs.news", ["nothing"] * 10)
    for lang in ("en", "de"):
        replace_by_an_older_file(folder / f"corpus.{lang}", read_lines(folder / f"more.{lang}"))
    assert trained_in(build(folder, *OPTIONS)) == {"btg", "ovc_t"}
    assert bleu(folder, "outside") == {("news", "theirs"): 0}
    assert sorted(chain(*sets_of(folder).values())) == sorted(read_lines(folder / "more.en"))


def test_a_file_that_is_edited_while_its_job_runs_fails_that_run_and_is_read_by_the_next(folder):
    replace_by_an_older_file(folder / "theirs.news", ["first"] * 10)
    run, log = started(folder, "outside", *OPTIONS[2:], "--cores", "1"), folder / "run.log"
    assert wait_for(lambda: "rule import_outputs:" in log.read_text(), run)
    replace_by_an_older_file(folder / "theirs.news", read_lines(folder / "news.de"))
    assert run.wait() == 1
    assert "changed during the run, so its results are stale: theirs.news" in log.read_text()
    assert "rule import_outputs:" in build(folder, *OPTIONS)
    assert bleu(folder, "outside") == {("news", "theirs"): 100}


def test_a_further_set_is_scored_only_where_a_table_names_it_and_trains_nothing(folder):
    before, sets = bleu(folder, "compare"), {"t17": {"file": "t17.csv"}}
    rows = zip(*(read_lines(folder / f"t17.{lang}") for lang in ("de", "en")), strict=True)
    write(folder / "t17.csv", "\n".join(map(",".join, [("de", "en"), *rows])))
    assert planned(folder, *changed(corpora={"mine": {"sets": sets}})) == set()

    options = changed(corpora={"mine": {"sets": sets, "tests": ["test", "t17"]}})
    assert not planned(folder, *options) & {"split_corpus", "align", "train", "tune"}
    build(folder, *options)
    assert sets_of(folder)["t17"] == read_lines(folder / "t17.en")
    assert bleu(folder, "compare").items() > before.items()
    assert bleu(folder, "compare")["t17", "btg"] > 30
    assert not planned(folder, *OPTIONS) & {"translate", "train", "tune"}


def test_a_set_with_pictures_of_its_own_is_detected_alone_even_if_their_names_are_taken(tmp_path):
    write_cipher(tmp_path, dict.fromkeys(["train", "val", "test"], 2))
    save_tiny_resnet(tmp_path / "resnet", 0)
    for photos, colour in (("photos", "red"), ("shop-photos", "blue")):
        Image.new("RGB", (32, 32), colour).save(write(tmp_path / photos / "1.png", b""))
    write(tmp_path / "images", "1.png\n" * 2)
    write(tmp_path / "shop.csv", "en,de,image\nred dog,god der,1.png")
    config = yaml.safe_load(CONFIG) | {"vision": {"resnet_model": "resnet", "resnet_size": 32}}
    corpus = {"source": "en", "target": "de", "image_list": "images", "pictures": "photos"}

    def run(**sets):
        table = {"systems": ["ovc_i"], "sets": ["test", *sets], "metrics": ["bleu"]}
        whole = config | {"corpora": {"mine": corpus | {"sets": sets}}, "tables": {"t": table}}
        return snakemake(
            tmp_path, "t", "--configfile", write(tmp_path / "c.json", json.dumps(whole))
        )

    assert run().returncode == 0
    log = run(shop={"file": "shop.csv", "pictures": "shop-photos"}).stdout
    assert re.findall(r"output: \S+/objects/image/(\w+)/", log) == ["shop"]
    assert not trained_in(log)
    assert ("shop", "ovc_i") in bleu(tmp_path, "t")
    shards = (tmp_path / RESULTS / f"objects/image/{s}/shard0.parquet" for s in ("shop", "test"))
    (shop,), (test,) = map(OBJECTS.read, shards)
    assert (shop.image == test.image, shop.features == test.features) == (True, False)
    assert "the set bare has none" in run(bare={"text": "test.{lang}"}).stdout


def test_appended_pairs_and_a_further_split_off_test_leave_the_others_as_they_are(folder):
    before = sets_of(folder)
    for lang in ("en", "de"):
        lines = read_lines(folder / f"corpus.{lang}") + read_lines(folder / f"more.{lang}")
        write(
            folder / f"corpus.{lang}",
            "\n".join([*lines, *read_lines(folder / RESULTS / f"splits/test.{lang}")[:2]]),
        )
    options = changed(corpora={"mine": {"tests": ["t17", "test"], "split_off": ["t17"]}})[2:]
    log = build(folder, f"{RESULTS}/splits/test.en", *options)
    after = sets_of(folder)
    assert (after["val"], after["test"]) == (before["val"], before["test"])
    assert len(after["train"]) + len(after["t17"]) == 80 + 150
    assert "Dropped 2 pairs that repeat" in log


def test_a_model_that_has_lost_a_file_is_made_again_and_nothing_else_is(folder):
    (folder / MODELS / "ovc_t/seed1/subwords.model").unlink()
    write(folder / MODELS / "btg/seed1/notes.txt", "A user's own.")
    (folder / RESULTS / "en-de/pairs/train.parquet").unlink()
    log = build(folder, *OPTIONS)
    assert set(re.findall(r"^localrule (\w+):", log, re.MULTILINE)) - {"compare", "outside"} == {
        "pair",
        "train",
    }
    assert load(folder / MODELS / "ovc_t/seed1").translate(["red dog"])


def test_a_lost_curve_is_worth_a_training_only_if_it_is_asked_for(folder):
    shutil.rmtree(folder / RESULTS / "en-de/curves")
    assert planned(folder, *OPTIONS) == set()
    assert planned(folder, f"{RESULTS}/en-de/curves/ovc_t/seed1.png", *OPTIONS[2:]) == {"train"}


def test_a_forced_job_runs_even_if_its_inputs_come_out_as_before(folder):
    assert trained_in(build(folder, *OPTIONS, "--forcerun", "pair", "train")) == {"ovc_t"}


def test_info_says_where_a_model_came_from(folder):
    import torch

    def info(system):
        return yaml.safe_load(groundmt("info", folder / MODELS / system).stdout)

    neural, phrases = info("ovc_t/seed1"), info("btg/seed1")
    assert (neural["system"], neural["seed"], neural["data"]["train"]["pairs"]) == ("ovc_t", 1, 80)
    assert (neural["settings"]["training"]["epochs"], neural["settings"]["training"]["clip"]) == (
        1,
        1,
    )
    assert (phrases["settings"]["tuning"]["nbest"], phrases["settings"]["phrases"]["options"]) == (
        5,
        20,
    )
    assert not {"search", "grammar"} & neural["settings"].keys()
    assert neural["versions"]["groundmt"] == VERSION
    assert neural["versions"]["torch"].partition("+")[0] == torch.__version__.partition("+")[0]
    assert neural["data"] == phrases["data"]

    build(folder, f"{MODELS}/ovc_t/seed2", *changed(splitting={"seed": 2})[2:])
    other = info("ovc_t/seed2")
    assert (other["seed"], other["settings"]["splitting"]["seed"]) == (2, 2)
    assert other["data"]["train"]["sha256"] != neural["data"]["train"]["sha256"]
    assert_refused(groundmt("info", folder), "not a whole model folder")


def test_check_also_looks_for_the_outputs_of_a_system_that_is_in_no_table_yet(folder):
    options = changed(systems={"spare": {"outputs": "spare.{split}"}})[2:]
    assert "\n  spare.test" in groundmt("check", *options, cwd=folder, quickly=True).stderr


def test_a_plain_rule_of_the_users_own_is_left_to_snakemake(folder, tmp_path):
    project = copy_of_project(tmp_path / "project")
    with (project / "workflow/Snakefile").open("a") as rules:
        rules.write(f"rule mine:\n input: '{RESULTS}/tables/outside.md'\n output: 'copy.md'\n")
        rules.write(" shell: 'cp {input} {output}'\n")
    for lines, score in ((read_lines(folder / "news.de"), " 100.00"), (["nothing"] * 10, " 0.00")):
        replace_by_an_older_file(folder / "theirs.news", lines)
        build(folder, "copy.md", *OPTIONS[2:], project=project)
        assert score in (folder / "copy.md").read_text("utf-8")
