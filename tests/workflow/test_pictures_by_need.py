"""The OVC paper's path on a cut-down Multi30K whose pictures are only those of Flickr30K."""

import json
import os
import re
import shutil

import pytest
from fake_cuda import fake_cuda
from helpers import build, checked, groundmt, planned, snakemake, write
from PIL import Image

from groundmt import load
from groundmt.evaluation.attention import record_attention
from groundmt.evaluation.runs import translate_split
from groundmt.neural.objectives import ObjectiveSettings
from groundmt.neural.settings import NetworkSettings, TrainingSettings
from groundmt.neural.training.stage import train_network
from groundmt.storage.checkpoints import Checkpoint
from groundmt.storage.provenance import Provenance
from groundmt.storage.schemas.pictures import NOUNS, OBJECTS

FLICKR30K = {"train": 12, "val": 3, "test_2016_flickr": 2}
NEWER = {"test_2017_flickr": 2, "test_2017_mscoco": 2}
ANIMALS = {"dog": "hund", "cat": "katze", "horse": "pferd"}
BOX = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>32</xmax><ymax>32</ymax></bndbox>"
SIZE = "<size><width>32</width><height>32</height></size>"
CONFIG = """
corpus: multi30k
data: data
corpora: {multi30k: {allow: [overlap]}}
detector: owl
targets: [de]
seeds: [1]
vision: {owl: {size: 64}}
network: {embedding: 8, hidden: 8}
training: {epochs: 1}
search: {beam: 1, max_length: 5}
tables:
  table2: {systems: [ovc_t_degraded, ovc_lm_lv_degraded], metrics: [bleu, shuffled_bleu]}
"""
OPTIONS = "--configfile", "config.yaml"
RESULTS = "results/multi30k"
MODEL = f"{RESULTS}/en-de/models/ovc_lm_lv_degraded/seed1"


def draw(file, shade):
    Image.new("RGB", (32, 32), (20 * shade, 99, 0)).save(write(file, b""))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("multi30k")
    data = folder / "data"
    for split, size in (FLICKR30K | NEWER).items():
        animals = [[*ANIMALS][line % 3] for line in range(size)]
        names = [f"{split}{line}" for line in range(size)]
        for file, lines in {
            f"tok/{split}.lc.norm.tok.en": [f"a {each} runs ." for each in animals],
            f"tok/{split}.lc.norm.tok.de": [f"ein {ANIMALS[each]} läuft ." for each in animals],
            f"image_splits/{split}.txt": [f"{name}.jpg" for name in names],
        }.items():
            write(data / "multi30k/data/task1" / file, "\n".join(lines))
        if split in NEWER:
            continue
        for shade, (name, animal) in enumerate(zip(names, animals, strict=True)):
            draw(data / f"flickr30k-images/{name}.jpg", shade)
            entities = data / "flickr30k-entities"
            write(entities / f"Sentences/{name}.txt", f"[/EN#1/animals A {animal}] runs .")
            xml = f"<annotation>{SIZE}<object><name>1</name>{BOX}</object></annotation>"
            write(entities / f"Annotations/{name}.xml", xml)
    write(folder / "config.yaml", CONFIG)
    build(folder, "table2", *OPTIONS)
    return folder


def test_table2_looks_only_at_train_and_val_with_one_job_for_each(folder):
    assert "ovc_lm_lv_degraded" in (folder / RESULTS / "tables/table2.md").read_text("utf-8")
    objects = folder / RESULTS / "objects/owl"
    shards = sorted(path.relative_to(objects).as_posix() for path in objects.rglob("*.parquet"))
    assert shards == ["train/shard0.parquet", "val/shard0.parquet"]


def test_table1_names_what_to_fetch_before_it_trains(folder):
    result = snakemake(folder, "table1", *OPTIONS)
    assert result.returncode != 0
    for advice in ("test_2017_flickr", "github.com/multi30k", "cocodataset.org", "test-images"):
        assert advice in result.stdout
    assert "rule train:" not in result.stdout


def test_check_says_which_targets_can_run(folder):
    output = checked(folder)
    verdicts = dict(re.findall(r"^  (Can.*?): (.*)$", output, re.MULTILINE))
    assert {"compare", "table2", "table3", "report"} <= {*verdicts.pop("Can run").split(", ")}
    assert verdicts == {
        "Cannot run without the pictures of test_2017_flickr, test_2017_mscoco": (
            "table1, grounding, joining"
        )
    }
    assert "cocodataset.org" in output


def test_the_models_folder_holds_its_nouns_and_translates_a_new_photo(folder, tmp_path):
    model = shutil.copytree(folder / MODEL, tmp_path / "model")
    extractor = json.loads((model / "model.json").read_text())["extractor"]
    assert extractor["nouns"] == [["dog", 4], ["cat", 4], ["horse", 4]]
    assert len(extractor["revision"]) == 40
    for name in ("val0.jpg", "val1.jpg"):
        shutil.copy(folder / "data/flickr30k-images" / name, tmp_path)
    images = write(tmp_path / "list", "val0.jpg\nval1.jpg")

    def scores(*options):
        options = "--images", images, "--force", write(tmp_path / "de", "ein hund\n" * 2), *options
        found = groundmt("translate", model, *options, stdin="a dog\n" * 2, quickly=True)
        return [float(line.rpartition(" ")[2]) for line in found.stdout.splitlines()]

    first, second = scores()
    assert first != second
    assert [first, second] == pytest.approx(
        scores("--features", folder / RESULTS / "objects/owl"), abs=0.01
    )


def test_the_stages_that_run_a_network_keep_to_the_card(folder, tmp_path):
    results, model = folder / RESULTS, tmp_path / "model"
    given = {
        "pairs": results / "en-de/pairs/train.parquet",
        "objects": [results / "objects/owl/train/shard0.parquet"],
        "device": "cuda",
    }
    d = results / "grounding/owl/train/d.original.parquet"
    settings = {
        "network": NetworkSettings(
            embedding=8, hidden=8, hard_masking=True, standardize_features=True
        ),
        "objective": ObjectiveSettings(masking_loss="paper"),
        "training": TrainingSettings(epochs=1),
    }
    written = {"model": model, "curve": tmp_path / "curve", "plot": tmp_path / "curve.png"}

    def on_card(stage, *arguments, **more):
        with fake_cuda() as card:
            result = stage(*arguments, **more)
        assert "scaled_dot_product_attention" in card.calls
        return result, card.calls

    checkpoint = Checkpoint(tmp_path / "checkpoint", "x")
    tables = {"visibility": [d], "l_m": d}
    on_card(
        train_network,
        **given,
        **written,
        **settings,
        **tables,
        checkpoint=checkpoint,
        val_pairs=given["pairs"],
        val_objects=given["objects"],
        provenance=Provenance(corpus="c", system="s", seed=1, settings={}),
        seed=1,
    )
    outputs = {"outputs": tmp_path / "outputs", "text": tmp_path / "text"}
    on_card(translate_split, model, **given, **outputs, split="train", shuffled=True, search={})
    on_card(record_attention, model, **given, attention=tmp_path / "attention", examples=2)
    photo = folder / "data/flickr30k-images/val0.jpg"
    translations, calls = on_card(lambda: load(model).translate(["a dog runs ."], [photo]))
    assert translations[0]
    assert "conv2d" in calls


def test_further_photos_rerun_nothing_and_an_edited_test_photo_trains_nothing(folder):
    draw(folder / "data/flickr30k-images/unnamed.jpg", 1)
    for split, size in NEWER.items():
        for line in range(size):
            draw(folder / f"data/elsewhere/2017/{split}{line}.jpg", line)
    options = *OPTIONS, "--config", "corpora={multi30k: {pictures: [elsewhere, flickr30k-images]}}"
    assert planned(folder, "table2", *options) == set()

    test = f"{RESULTS}/en-de/outputs/ovc_lm_lv_degraded/seed1/test_2017_flickr.own.txt"
    build(folder, test, *options)
    draw(folder / "data/elsewhere/2017/test_2017_flickr0.jpg", 9)
    assert planned(folder, test, "table2", *options) == {"list_pictures", "detect", "translate"}


def test_an_edit_to_entities_is_noticed_though_it_keeps_its_size_and_time(folder):
    file = folder / "data/flickr30k-entities/Sentences/val0.txt"
    before, text = file.stat().st_mtime_ns, file.read_text()
    os.utime(write(file, text.replace("animals A", "vehicle A")), ns=(before, before))
    assert "annotate" in planned(folder, "table2", *OPTIONS)
    write(file, text)
    assert planned(folder, "table2", *OPTIONS) == set()


def test_every_object_has_one_of_the_corpus_nouns(folder):
    nouns = {row.noun for row in NOUNS.read(folder / RESULTS / "objects/nouns.parquet")}
    rows = OBJECTS.read(folder / RESULTS / "objects/owl/train/shard0.parquet")
    assert len(rows) == FLICKR30K["train"]
    assert all(row.labels and nouns.issuperset(row.labels) for row in rows)
