"""The examples of docs/architecture.md, each added to a copy of groundmt as that page says."""

import csv
import json
import re

import pytest
from helpers import PROJECT, build, copy_of_project, edit, write
from PIL import Image

from groundmt.storage.schemas.pictures import OBJECTS
from groundmt.storage.schemas.results import CURVE

EXAMPLES = re.findall(
    r"```python\n# (\S+\.py)\n(.*?)```\n\nIts line in `(\w+)` is `(.*?)`",
    (PROJECT / "docs/architecture.md").read_text("utf-8"),
    re.DOTALL,
)
CONFIG = """
corpus: mine
corpora:
  mine: {source: en, target: de, file: "{split}.bars", pictures: photos, allow: [overlap]}
detector: halves
vision: {halves_size: 4}
network: {embedding: 8, hidden: 8}
training: {epochs: 1}
search: {max_length: 5}
systems:
  copied: {kind: copy}
  cautious: {extends: ovc, objective: {worst_word: 1}}
tables:
  compare: {systems: [copied, ovc, cautious], metrics: [bleu, length], baseline: copied}
"""
RULE = """
rule save_copier:
    input:
        pairs=paths.training_pairs,
    output:
        model=directory(paths.model),
    log:
        paths.log(paths.model),
    wildcard_constraints:
        system=plan.systems_of_kind("copy"),
    params:
        **stage("systems.copier:save_copier", revision=1),
    shell:
        RUN
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    project = copy_of_project(folder / "project")
    assert len(EXAMPLES) == 5
    for path, code, sorts, line in EXAMPLES:
        file = write(project / "src/groundmt" / path, code)
        listing, name = file.with_name("__init__.py"), re.search(r"[A-Z]\w+", line)[0]
        opening = re.search(rf"^{sorts}\b.* = [({{]", listing.read_text("utf-8"), re.MULTILINE)[0]
        module = path.removesuffix(".py").replace("/", ".")
        edit(listing, opening, f"from groundmt.{module} import {name}\n{opening}{line}")
    with (project / "rules/neural.smk").open("a") as rules:
        rules.write(RULE)

    picture = Image.new("RGB", (8, 8), "blue")
    picture.paste("red", (0, 0, 4, 8))
    picture.save(write(folder / "photos/1.png", b""))
    rows = [["en", "de", "image"], ["a b c d", "a b c d e", "1.png"], ["e f", "f", "1.png"]]
    for split in ("train", "val", "test"):
        write(folder / f"{split}.bars", "\n".join(map(" ||| ".join, rows)))
    build(folder, "--configfile", write(folder / "config.yaml", CONFIG), project=project)
    return folder / "results/mine"


@pytest.fixture(scope="module")
def table(results):
    with (results / "tables/compare.csv").open(encoding="utf-8") as file:
        return {row["System"]: row for row in csv.DictReader(file)}


def test_a_metric_a_kind_and_a_format_give_the_figures_worked_by_hand(table):
    # The copies have 4 + 2 words for the references' 5 + 1, and 5 of their 6 words are right.
    assert table["copied"]["Length (%)"] == "100.00"
    assert float(table["copied"]["BLEU"]) == pytest.approx(100 * (5 / 6 * 3 / 4) ** 0.25, abs=0.01)
    assert "Length is that of the translations" in table["copied"]["Notes"]


def test_a_detector_feeds_a_training_and_notes_its_setting(results, table):
    (found,) = OBJECTS.read(results / "objects/halves/train/shard0.parquet")
    assert found.labels == ["left", "right"]
    assert found.features == [1, 0, 0, 0, 0, 1]
    card = json.loads((results / "en-de/models/ovc/seed1/model.json").read_bytes())
    assert (card["extractor"]["name"], card["extractor"]["size"]) == ("halves", 4)
    assert "halves of the picture at 4 px" in table["copied"]["Notes"]


def test_a_loss_term_is_added_to_the_loss(results):
    plain, cautious = (
        CURVE.read(results / f"en-de/curves/{name}/seed1.parquet")[0].loss
        for name in ("ovc", "cautious")
    )
    # The one batch is scored before any update, and the worst word costs more than the mean.
    assert cautious > 2 * plain
