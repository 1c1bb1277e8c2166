"""The OVC tables: built on a small demo with barely trained models, and planned on Multi30K."""

import csv
import re
import shutil
from itertools import product

import pytest
import yaml
from helpers import build, save_tiny_siglip, write

from groundmt.storage.schemas.results import OUTPUTS
from groundmt.storage.schemas.text import DEGRADED, PAIRS

TABLES = {"table1": 2, "table2": 5, "table3": 2, "baselines": 4, "grounding": 3}
VARIANTS = ["ovc_t", "ovc", "ovc_lm", "ovc_lv", "ovc_lm_lv"]
DEGRADED_VARIANTS = [f"{name}_degraded" for name in (*VARIANTS, "ovc_i", "ovc_hm")]
ONE_LOSS = ["ovc_lm_degraded", "ovc_lv_degraded"]
PLUS = ["ovc_plus_degraded", "ovc_plus_i_degraded"]
MIXED = [f"ovc_mixed{share}" for share in (0, 20, 40, 50, 60, 80, 100)]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    save_tiny_siglip(folder / "siglip")
    small = {
        "demo": {"train_scenes": 12, "test_scenes": 3},
        "vision": {"shards": 1, "siglip": {"model": "siglip"}},
        "network": {"embedding": 8, "hidden": 8},
        "training": {"epochs": 1},
        "search": {"beam": 1, "max_length": 5},
        # The rows left out would add minutes, and reach no other code. The dry runs plan them.
        "tables": {
            "table1": {"systems": ["ovc_t", "ovc_lm_lv"]},
            "table2": {"systems": [name for name in DEGRADED_VARIANTS if name not in ONE_LOSS]},
            "table3": {"systems": ["ovc_t_degraded", "ovc_mixed50"]},
            "grounding": {"systems": ["ovc_t_degraded", *PLUS], "on_val": True},
        },
    }
    build(folder, *TABLES, "--configfile", write(folder / "small.yaml", yaml.dump(small)))
    return folder


@pytest.mark.parametrize("table", TABLES)
def test_every_row_is_scored_and_says_whether_it_uses_the_picture(demo, table):
    with (demo / f"results/demo/tables/{table}.csv").open(encoding="utf-8") as file:
        twin, *grounded = (row for row in csv.DictReader(file) if row["Pair"] == "en-fr")
    assert 1 + len(grounded) == TABLES[table]
    assert (twin["Awareness"], twin["BLEU gain"]) == ("no picture", "baseline")
    for row in grounded:
        assert 0 <= float(row["Meteor"]) <= 100
        assert 0 < float(row["Awareness p"]) <= 1
        if any("at most 3 outputs" in each.get("Remarks", "") for each in (twin, row)):
            assert row["BLEU gain"] == "not tested"
        else:
            assert 0 < float(row["p"]) <= 1
        assert table == "table1" or 0 <= float(row["Recovery (%)"]) <= 100
    assert "width: 8/8" in twin["Notes"]
    assert "gold boxes" in twin["Notes"]
    for note in "features are from siglip in ovc_plus_d", "seen by siglip in ovc_plus_i_d":
        assert (note in twin["Notes"]) == (table == "grounding")


def test_no_output_changes_with_the_words_that_degradation_hides(demo):
    """The degraded tables are tested on val. Scores show a change that the text would not."""
    results = demo / "results/demo"
    outputs = [
        path.relative_to(demo) for path in results.glob("en-fr/outputs/*/seed1/val.own.parquet")
    ]

    def state():
        sources = [pair.source for pair in PAIRS.read(results / "en-fr/pairs/val.parquet")]
        given = DEGRADED.read(results / "entities/val/en.degraded.parquet")
        return sources, given, {path: OUTPUTS.read(demo / path) for path in outputs}

    # An edit to generated files would be undone, so a copy of them becomes the corpus.
    sources, given, before = state()
    shutil.copytree(results / "generated", demo / "own")
    swaps = {"cat": "fish", "fish": "turtle", "car": "boat", "drum": "guitar", "red": "blue"}
    for file in demo.glob("own/**/val*"):
        if file.suffix in (".en", ".txt"):
            write(file, re.sub(r"\w+", lambda w: swaps.get(w[0], w[0]), file.read_text("utf-8")))
    own = "--config", "corpora={demo: {origin: files}}", "data=own"
    log = build(demo, *outputs, "--configfile", "small.yaml", *own)
    assert len(re.findall("^localrule translate:", log, re.MULTILINE)) == len(outputs) == 10

    new_sources, new_given, after = state()
    assert new_sources != sources
    assert (new_given, after) == (given, before)


@pytest.fixture
def plan_on_multi30k(tmp_path):
    """A dry run opens no file, so empty ones can stand for the text and the full photo set."""
    data = tmp_path / "data"
    splits = ["train", "val", "test_2016_flickr", "test_2017_flickr", "test_2017_mscoco"]
    for split, lang in product(splits, ["en", "de", "fr"]):
        write(data / f"multi30k/data/task1/tok/{split}.lc.norm.tok.{lang}", "")
        write(data / f"multi30k/data/task1/image_splits/{split}.txt", "")

    def plan(*tables, settings=()):
        config = ["--config", "corpus=multi30k", "data=data", *settings]
        output = build(tmp_path, *tables, "--dry-run", *config)
        return " ".join(re.findall(r"^ +output: (.+)", output, re.MULTILINE))

    return plan


def cells(plan, metric):
    return set(re.findall(rf"en-(\w+)/scores/(\w+)/seed(\d)/(\w+)\.{metric}\.", plan))


def test_every_cell_of_the_papers_tables_is_planned(plan_on_multi30k):
    plan = plan_on_multi30k("table1", "table2", "table3")
    paper = {
        *product(["de", "fr"], VARIANTS, "123", ["test_2017_flickr", "test_2017_mscoco"]),
        *product(["de", "fr"], DEGRADED_VARIANTS, "123", ["val"]),
        *product(["de"], MIXED, "123", ["val"]),
    }
    assert cells(plan, "bleu") == cells(plan, "meteor") == paper
    assert cells(plan, "awareness") == {cell for cell in paper if "ovc_t" not in cell[1]}
    assert set(re.findall(r"objects/([\w.]+)/\w+/shard", plan)) == {"detectron2", "image"}


def test_the_whole_picture_control_runs_no_detector(plan_on_multi30k):
    plan = plan_on_multi30k("results/multi30k/en-de/models/ovc_plus_i_degraded/seed1")
    assert set(re.findall(r"objects/([\w.]+)/\w+/shard", plan)) == {"siglip_image"}


def test_table2_alone_plans_only_what_it_needs(plan_on_multi30k):
    plan = plan_on_multi30k("table2")
    models = re.findall(r"en-(\w+)/models/(\w+)/seed(\d)", plan)
    assert sorted(models) == sorted(product(["de", "fr"], DEGRADED_VARIANTS, "123"))
    assert not re.search(r"/btg/|links|siglip|detr", plan)
    assert "test_20" not in plan


def test_settings_narrow_a_table(plan_on_multi30k):
    plan = plan_on_multi30k("table2", settings=["targets=[fr]", "seeds=[2]", "detector=detr"])
    assert cells(plan, "bleu") == set(product(["fr"], DEGRADED_VARIANTS, "2", ["val"]))
    assert "detectron2" not in plan
