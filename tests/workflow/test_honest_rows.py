"""A row is what its name says, and the table has what a reader must know of it."""

import json
import re
import shutil

import pytest
import torch
from helpers import assert_refused, write
from workflow.project import PAIR, Project, sentences

import groundmt
from groundmt.storage.schemas.results import CURVE, OUTPUTS


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def with_lost_lines(project):
    project.write_set("train", sentences(300, seed=0))
    for name, place in (("train.en", 20), ("train.de", 280)):
        lines = project.lines(name)
        project.write_lines(name, lines[:place] + lines[place + 1 :])


def with_a_shifted_test(project):
    first, *others = project.lines("test.de")
    project.write_lines("test.de", [*others, first])


def with_shifted_outputs(project):
    project.write_lines("theirs", ["", *project.lines("test.de")[:-1]])
    project.set(systems={"theirs": {"outputs": "theirs"}}, rows=["theirs", "ovc_t"])


def with_a_swapped_test(project):
    sources, targets = project.lines("test.en"), project.lines("test.de")
    project.write_lines("test.en", targets)
    project.write_lines("test.de", sources)


def with_entities_of_other_pictures(project):
    for name in ("train", "val", "test"):
        project.write_lines(f"{name}.images", ["1.jpg"] * len(project.lines(f"{name}.en")))
    project.write_lines("entities/Sentences/2.txt", ["[/EN#1/people A man] runs ."])
    project.write_lines("entities/Annotations/2.xml", ["<annotation/>"])
    project.set({"image_list": "{split}.images", "entities": "entities"}, rows=["ovc_t_degraded"])


@pytest.mark.parametrize(
    ("fault", "key", "message"),
    [
        (with_lost_lines, "shifted_lines", "lines of train are out of step .* 1 line later"),
        (with_a_shifted_test, "shifted_lines", "lines of test are out of step .* 1 line earlier"),
        (with_shifted_outputs, "shifted_lines", "lines of test.en and theirs are out of step"),
        (with_a_swapped_test, "swapped_languages", "en text of test has the words of .* de"),
        (with_entities_of_other_pictures, "unmatched_entities", "No training sentence matches"),
    ],
)
def test_a_fault_beyond_doubt_is_refused_until_it_is_allowed(project, fault, key, message):
    fault(project)
    assert_refused(project.command("run", "--cores", 4), f"{message}.*`allow: .{key}.`")
    assert not project.has_trained()
    if key != "unmatched_entities":  # The masker would have nothing to learn from.
        project.set({"allow": [key]})
        project.run()
        assert re.search(f"Warning.*{message}", project.table()[0]["Notes"])


def test_raw_text_needs_a_tokenizer(project):
    project.config = project.config | {"corpora": {"mine": {"source": "en", "target": "de"}}}
    assert_refused(project.command("run"), "train looks raw.* `tokenizer: raw`")
    project.set({"tokenizer": "pretokenized"})
    project.run(f"{PAIR}/pairs/train.parquet")


def test_a_system_that_always_says_the_same_is_marked_and_gives_no_finding(project):
    references = project.lines("test.de")
    outputs = {"fair": [line[:-5] for line in references], "dots": ["."] * 30, "good": references}
    for name, lines in outputs.items():
        project.write_lines(name, lines)
    project.set(systems={name: {"outputs": name} for name in outputs}, rows=list(outputs))
    findings = re.search("good is best.*", project.run().stdout)[0]
    _, dots, good = project.table()
    assert "at most 3 outputs for 100% of the sources" in dots["Remarks"]
    assert (dots["BLEU gain"], dots["p"], "outputs" in good["Remarks"]) == ("not tested", "", False)
    assert "dots" not in findings
    assert "more than chance" not in findings
    assert "Whether it holds across seeds was not tested" in findings


def test_a_warning_stays_in_the_table_for_as_long_as_it_holds(tmp_path):
    project = Project(tmp_path, corpus=100)
    project.set({"text": "corpus.{lang}"})
    project.run()
    weights, corpus = project.weights(), project.lines("corpus.en")
    project.write_set("corpus", corpus + project.lines("results/mine/splits/test.en")[:1])
    project.run()
    shutil.rmtree(tmp_path / "results/mine/logs")
    shutil.rmtree(tmp_path / "results/mine/tables")
    assert "Warning: Dropped 1 pairs that repeat" in project.run().stdout
    assert "Warning: Only 80 training pairs" in project.table()[0]["Notes"]
    project.write_set("corpus", corpus)
    assert "Dropped" not in project.run().stdout
    assert project.weights() == weights


def test_an_edit_to_a_module_that_ones_metric_imports_scores_again(project):
    write(project.folder / "my.py", "from tools import scale\n\nscore = scale.score\n")
    function = "from .unit import N\n\ndef score(s, o, r):\n    return [N] * len(s)\n"
    write(project.folder / "tools/scale.py", function)
    project.write_lines("theirs", project.lines("test.de"))
    table = {"systems": ["theirs"], "metrics": ["my:score"], "first_as_baseline": False}
    project.set(systems={"theirs": {"outputs": "theirs"}}, tables={"compare": table})
    for number in (2, 3):
        write(project.folder / "tools/unit.py", f"N = {number}")
        project.run()
        assert float(project.table()[0]["my:score"]) == number


def test_the_closing_hint_goes_by_val_and_a_model_says_what_it_ran_with(project):
    project.write_set("train", sentences(200, seed=0))
    training = {"epochs": 3, "learning_rate": 0.02, "batch_tokens": 100, "precision": "bfloat16"}
    project.set(seeds=[1, 2, 3], training=training, search={"max_length": 30})
    project.run("--cores", 2)
    val_bleu = {}
    for seed in (1, 2, 3):
        provenance = json.loads((project.model(seed=seed) / "model.json").read_bytes())[
            "provenance"
        ]
        curve = CURVE.read(project.folder / f"{PAIR}/curves/ovc_t/seed{seed}.parquet")
        assert provenance["val_bleu"] == pytest.approx(curve[-1].val_bleu)
        assert provenance["ran_with"] == {"device": "cpu", "precision": "bfloat16", "threads": 1}
        val_bleu[seed] = provenance["val_bleu"]
    # The test becomes what the seed that is worst on val has written.
    outputs = f"{PAIR}/outputs/ovc_t/seed{min(val_bleu, key=val_bleu.get)}/test.own"
    assert (
        OUTPUTS.about(project.folder / f"{outputs}.parquet")["ran_with"]["precision"] == "float32"
    )
    project.write_lines("test.de", project.lines(f"{outputs}.txt"))
    project.set({"allow": ["overlap", "swapped_languages"]})
    assert (
        f"models/ovc_t/seed{max(val_bleu, key=val_bleu.get)}\n" in project.run("--cores", 2).stdout
    )
    assert len(set(val_bleu.values())) > 1


def test_a_cpu_with_bfloat16_searches_in_float32(project, monkeypatch):
    project.run()
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    assert groundmt.load(project.model(), device="cpu").system.hardware["precision"] == "float32"
