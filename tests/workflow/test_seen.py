"""A score is on text that the system has not seen, or else the table shows how much it has."""

import re
import shutil

import pytest
import sacrebleu
from helpers import PROJECT, assert_refused, write
from workflow.project import Project, sentences, translated

from groundmt.storage.schemas.results import SEEN

ANNOTATION = "<annotation><size><width>9</width><height>9</height></size></annotation>"
METRIC = "def score(sources, outputs, references):\n    return [len(each) for each in outputs]\n"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def loosely(lines):
    return [line.upper().rstrip(".") for line in lines]


def leak_into_training(project, lines):
    project.write_set("train", project.lines("train.en") + lines)


def with_sources_alone(project, test):
    project.write_lines("train.en", project.lines("train.en") + loosely(test))
    project.write_lines("train.de", project.lines("train.de") + [f"Ja {t}" for t in test])


def with_references_as_monolingual_text(project, test):
    project.write_lines("more.de", loosely(map(translated, test)))
    project.set({"monolingual": ["more.de"]}, rows=["btg"])


def with_train_on(project, test):
    project.write_set("more", loosely(test[:3]))
    system = {"extends": "ovc_t", "train_on": ["train", "more"]}
    project.set({"sets": {"more": {}}}, systems={"a": system}, rows=["ovc_t", "a"])


def with_back_translation(project, test):
    project.write_lines("news", map(translated, test[:3]))
    news = {"text": "news", "language": "de", "translated_by": "ovc_t"}
    systems = {"a": {"extends": "ovc_t", "train_on": ["back"]}, "b": {"ensemble": ["a", "ovc_t"]}}
    project.set({"sets": {"back": news}}, systems=systems, rows=["b"])


@pytest.mark.parametrize(
    ("leak", "message"),
    [
        (leak_into_training, r"30 of the 30 sentences of test, .* in the training set"),
        (with_sources_alone, "30 of the 30 .* in the training set"),
        (lambda project, test: project.write_set("val", test), "30 of the 30 .* also in val"),
        (with_references_as_monolingual_text, "30 of the 30 .* the monolingual text"),
        (with_train_on, r"`train_on`, the system 'a' learns from 3 of the 30 .*test:1, test:2"),
        (with_back_translation, "`train_on`, the system 'b' learns from 3 of the 30"),
    ],
)
def test_a_leak_is_refused_before_any_training(project, leak, message):
    leak(project, project.lines("test.en"))
    for command in ("run", "check"):
        assert_refused(project.command(command, "--cores", 4), f"{message}.*allow: .overlap.")
    assert not project.has_trained()


def test_a_model_knows_what_it_has_learned_from(project, tmp_path_factory):
    elsewhere = Project(tmp_path_factory.mktemp("elsewhere"), train=40, val=10, other=0, test=9)
    leak_into_training(elsewhere, project.lines("test.en")[:15])
    elsewhere.set(systems={"later": {"extends": "ovc_t", "start_from": "ovc_t"}}, rows=["later"])
    elsewhere.set(training={"epochs": 2, "keep": "best"})
    elsewhere.write_set("clean", sentences(20, seed=8))
    elsewhere.set({"sets": {"clean": {}}}, systems={"later": {"train_on": ["clean"]}})
    elsewhere.run()
    folder, plain = str(elsewhere.model("later")), project.config
    for system in ({"model": folder}, {"extends": "ovc_t", "start_from": folder}):
        project.config = plain
        project.set(systems={"a": system}, rows=["a"])
        assert_refused(project.command("run"), "the model .*later.* from 15 of the 30 sentences")
    assert not project.has_trained()

    project.set({"allow": ["overlap"]})
    assert "The config allows this overlap" in project.run().stdout
    assert project.table()[0]["Remarks"].startswith("15 more seen")
    # It was tuned on the same val, which is no leak where val is scored.
    project.set({"allow": []}, tables={"compare": {"on_val": True}})
    assert "seen" not in project.run().stdout


def test_an_older_model_is_unknown_in_its_row(project):
    shutil.copytree(PROJECT / "tests/stored/joined-3-raw", project.folder / "old")
    project.set(systems={"old": {"model": "old"}}, rows=["btg", "old"])
    assert re.search(r"old .* seen: unknown", project.run().stdout)
    assert [row["Remarks"] for row in project.table()] == ["", "seen: unknown"]


def with_outputs(project, **outputs):
    for name, lines in outputs.items():
        project.write_lines(name, lines)
    project.set(systems={name: {"outputs": name} for name in outputs}, rows=list(outputs))


def test_with_more_than_a_few_seen_the_first_rows_and_the_findings_are_on_the_rest(project):
    references = project.lines("test.de")
    leak_into_training(project, project.lines("test.en")[:12])
    cut = [line.rsplit(maxsplit=1)[0] for line in references]
    outputs = {
        "parrot": references[:12] + [" ".join(line.split()[1:-1]) for line in cut[12:]],
        "honest": cut,
    }
    with_outputs(project, **outputs)
    write(project.folder / "my.py", METRIC)
    project.set(tables={"compare": {"metrics": ["bleu", "chrf", "my:score"]}})
    printed, rows = project.run().stdout, project.table()
    assert [row["Set"] for row in rows] == ["test, unseen"] * 2 + ["test, whole"] * 2
    for row in rows:
        first = 12 * (row["Set"] == "test, unseen")
        given = outputs[row["System"]][first:], [references[first:]]
        assert row["BLEU"] == f"{sacrebleu.corpus_bleu(*given).score:.2f}"
        assert row["chrF"] == f"{sacrebleu.corpus_chrf(*given).score:.2f}"
        assert row["my:score"] == f"{sum(map(len, given[0])) / len(given[0]):.2f}"
    assert re.findall(r"(\w+) is best", printed) == ["honest"]
    assert "12 of the 30 sentences of test" in rows[0]["Notes"]
    project.run("report")


def test_short_lines_count_by_their_words_and_empty_ones_not_at_all(project):
    headings = ["History", "Notes", "Links", "..."]
    project.write_set("test", project.lines("test.en") + headings)
    leak_into_training(project, headings)
    with_outputs(project, theirs=project.lines("test.de"))
    assert re.search(r"3 of the 34 sentences of test .*, with 1.\d% of", project.run().stdout)
    assert [row["Set"] for row in project.table()] == ["test"]


def test_an_allowed_overlap_is_in_every_row_and_trains_nothing_again(project):
    project.run()
    weights = project.weights()
    project.write_set("test", project.lines("train.en"))
    project.set({"sets": {"test": {"allow": ["overlap"]}}})
    project.run()
    assert project.table()[0]["Remarks"].startswith("100% seen")
    assert project.weights() == weights


def test_contrastive_lines_go_in_pairs(project):
    sources = [source for source in sentences(5, seed=9) for _ in range(2)]
    correct = [f"Sinn {line}." for line in range(10)]
    for name, lines in {"src.en": sources, "correct.de": correct, "incorrect.de": correct}.items():
        project.write_lines(f"senses/{name}", lines)
    project.write_lines("senses/img.order", range(10))
    project.write_lines("more.de", correct[3:4])
    project.set({"sets": {"senses": {"contrastive": "senses"}}, "monolingual": ["more.de"]})
    project.run(seen := "results/mine/en-de/seen/senses.parquet")
    assert [row.id for row in SEEN.read(project.folder / seen) if row.seen] == [
        "senses:3",
        "senses:4",
    ]


def test_a_fillers_further_captions_are_a_leak_too(project):
    test = project.lines("test.en")
    for name in ("train", "val", "test"):
        lines = project.lines(f"{name}.en")
        project.write_lines(f"{name}.images", (f"{name}{n}.jpg" for n in range(len(lines))))
        for n, line in enumerate(lines):
            others = test[n : n + 1] if name == "train" else []
            captions = (f"[/EN#1/people The] {text[4:-1]} ." for text in (line, *others))
            project.write_lines(f"entities/Sentences/{name}{n}.txt", captions)
            project.write_lines(f"entities/Annotations/{name}{n}.xml", [ANNOTATION])
    project.set(
        {"image_list": "{split}.images", "entities": "entities"}, rows=["filled_t_degraded"]
    )
    assert_refused(project.command("run"), "further_captions`, .* from 30 of the 30")
    assert not project.has_trained()
