"""The systems of docs/building.md, end to end on a small demo, with the real t5-small."""

import csv
import json
import re
import shutil
from random import Random
from statistics import fmean

import pytest
import yaml
from helpers import PROJECT, build, groundmt, planned, write
from safetensors.numpy import load_file

from groundmt.corpus.demo.captions import random_caption
from groundmt.corpus.demo.generate import training_captions
from groundmt.corpus.demo.scenes import random_scene
from groundmt.corpus.settings import DemoSettings
from groundmt.storage.files import read_lines
from groundmt.storage.schemas.results import CURVE, SCORES
from groundmt.storage.schemas.text import PAIRS

PAGE = (PROJECT / "docs/building.md").read_text("utf-8")
DOCUMENTED = yaml.safe_load(re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1])
SMALL = """
demo: {train_scenes: 12, test_scenes: 1}
network: {embedding: 8, hidden: 8}
training: {epochs: 1, precision: float32}
search: {beam: 2, max_length: 8}
tuning: {iterations: 0}
rescoring: {nbest: 3}
corpora:
  demo:
    sets:
      clinic: {text: "clinic.{lang}"}
      back: {text: news.fr, language: fr, translated_by: btg}
systems:
  t5: {train_on: [clinic]}
  t5_grounded: {train_on: {train: 0.1, clinic: 0.1}}
  btg_back: {extends: btg, train_on: {train: 1, back: 2}}
  rescored: {kind: joined, btg: btg_back, ovc: pair}
  beam: {extends: last_year, sweep: {search.beam: [1, 2]}}
tables:
  more: {systems: [rescored, beam], metrics: [bleu]}
report: {tables: [adapting, more]}
"""
METRIC = """
def score(sources, outputs, references):
    return [len(s) - len(o) / 7 - 3 * len(r[0]) for s, o, r in zip(sources, outputs, references)]
"""
OPTIONS = "--configfile", "documented.yaml", "small.yaml"
NEWS = [random_caption(random_scene(Random(seed)), Random(seed)) for seed in range(10)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """`last_year` is made by an earlier run, and then moved."""
    folder = tmp_path_factory.mktemp("building")
    write(
        folder / "documented.yaml",
        yaml.dump({key: DOCUMENTED[key] for key in ("systems", "tables")}),
    )
    write(folder / "small.yaml", SMALL)
    write(folder / "my_metric.py", METRIC)
    write(folder / "news.fr", "\n".join(caption.french for caption in NEWS))
    # The demo's scenes come in one order, so the 13th is that of val.
    clinic = training_captions(DemoSettings(train_scenes=13))[-7:-3]
    write(folder / "clinic.en", "\n".join(caption.english for caption in clinic))
    write(folder / "clinic.fr", "\n".join(caption.french for caption in clinic))
    build(folder, model := "results/demo/en-fr/models/ovc_t/seed1", *OPTIONS)
    shutil.copytree(folder / model, folder / "old/ovc_t")
    build(folder, "report", "adapting", *OPTIONS)
    return folder


@pytest.fixture(scope="module")
def results(folder):
    return folder / "results/demo/en-fr"


def rows_of(folder, table):
    with (folder / f"results/demo/tables/{table}.csv").open(encoding="utf-8") as file:
        return {row["System"]: row for row in csv.DictReader(file)}


def output(results, system):
    return read_lines(results / f"outputs/{system}/seed1/test.own.txt")


def test_each_system_is_a_row_whose_notes_say_what_it_rests_on(folder):
    rows = rows_of(folder, "adapting")
    assert list(rows) == DOCUMENTED["tables"]["adapting"]["systems"]
    for note in (
        "t5 has outside data, through google-t5/t5-small",
        "last_year is the stored model old/ovc_t",
        "with_back (en-fr): 60 pairs of train, 10 pairs of back",
        "medical, t5 (en-fr): 4 pairs of clinic.",
    ):
        assert note in rows["ovc_t"]["Notes"]


def test_back_translation_finds_the_english_again(results):
    pairs = PAIRS.read(results / "pairs/back.parquet")
    assert [" ".join(pair.target) for pair in pairs] == [caption.french for caption in NEWS]
    right = [set(p.source) == set(c.english.split()) for p, c in zip(pairs, NEWS, strict=True)]
    assert sum(right) >= 3
    card = json.loads((results / "models/with_back/seed1/model.json").read_bytes())
    assert card["provenance"]["data"]["train"]["pairs"] == 70


def test_a_fine_tuned_model_keeps_the_subwords_and_is_one_update_from_its_start(results):
    old, new = (results / f"models/{name}/seed1" for name in ("ovc_t", "medical"))
    assert (old / "subwords.model").read_bytes() == (new / "subwords.model").read_bytes()
    (epoch,) = CURVE.read(results / "curves/medical/seed1.parquet")
    before, after = (load_file(each / "weights.safetensors") for each in (old, new))
    # Adam's first step moves a weight by the rate, and decay adds a little.
    moved = max(abs(after[name] - before[name]).max() for name in before)
    assert (epoch.updates, moved) == (1, pytest.approx(epoch.rate, rel=0.1))


def test_a_stored_model_is_the_same_as_before_and_a_sweep_has_a_row_for_each_value(folder, results):
    assert output(results, "last_year") == output(results, "ovc_t")
    assert list(rows_of(folder, "more")) == ["rescored", "beam@search.beam=1", "beam@search.beam=2"]
    assert output(results, "beam@search.beam=2") == output(results, "ovc_t")
    assert output(results, "beam@search.beam=1") != output(results, "ovc_t")


def test_an_ensemble_rescores_phrases_from_the_weighted_sets(folder, results):
    assert float(rows_of(folder, "more")["rescored"]["BLEU"]) > 30
    info = yaml.safe_load(groundmt("info", results / "models/rescored/seed1", quickly=True).stdout)
    assert [part["system"] for part in info["parts"]["ovc"]["parts"].values()] == [
        "ovc_t",
        "medical",
    ]
    assert info["parts"]["btg"]["settings"]["train_on"] == {"train": 1, "back": 2}


def test_an_own_metric_is_the_mean_of_its_values_and_is_tested(folder, results):
    scope, test = {}, folder / "results/demo/generated/test"
    exec(METRIC, scope)
    sources, references = (read_lines(test.with_suffix(lang)) for lang in (".en", ".fr"))
    t5, baseline = (
        fmean(scope["score"](sources, output(results, name), [[each] for each in references]))
        for name in ("t5", "ovc_t")
    )
    (stored,) = SCORES.read(results / "scores/t5/seed1/test.my_metric:score.parquet")
    assert stored.value == pytest.approx(t5)
    row = rows_of(folder, "adapting")["t5"]
    assert float(row["my_metric:score gain"]) == pytest.approx(t5 - baseline, abs=0.006)
    assert 0 < float(row["my_metric:score p"]) <= 1


def test_t5_speaks_french_and_its_grounded_form_is_in_the_report(folder, results):
    french = {
        word for caption in training_captions(DemoSettings()) for word in caption.french.split()
    }
    words = " ".join(output(results, "t5")).split()
    assert sum(word in french for word in words) > len(words) / 2
    assert (results / "outputs/t5_grounded/seed1/test.attention.parquet").exists()
    page = (folder / "results/demo/report.html").read_text("utf-8")
    assert "A network made from google-t5/t5-small that sees the picture" in page


def test_an_edit_reruns_only_what_follows_from_it(folder):
    with (folder / "my_metric.py").open("a") as file:
        file.write("# Edited.\n")
    assert planned(folder, "adapting", *OPTIONS) == {"score_by_decoding", "tabulate", "adapting"}


def test_a_text_only_model_gets_half_of_commute(tmp_path, real_data):
    """The network is barely trained, and its subwords know all of CoMMuTE's characters."""
    for lang, name in (("en", "src"), ("de", "correct")):
        text = (real_data / f"commute/en-de/{name}.{lang}").read_bytes()
        for split in ("train", "val", "test"):
            write(tmp_path / f"{split}.{lang}", text)
    sets = {"commute": {"contrastive": str(real_data / "commute/en-de"), "allow": ["overlap"]}}
    config = {
        "corpus": "mine",
        "corpora": {"mine": {"source": "en", "target": "de", "tokenizer": "raw", "sets": sets}},
        **{key: yaml.safe_load(SMALL)[key] for key in ("network", "training")},
        "tables": {
            "compare": {"systems": ["ovc_t"], "sets": ["commute"], "metrics": ["contrastive"]}
        },
    }
    build(tmp_path, "--configfile", write(tmp_path / "config.yaml", yaml.dump(config)))
    (score,) = SCORES.read(tmp_path / "results/mine/tables/compare.parquet")
    assert (score.value, len(score.statistics)) == (50, 300)
