"""Nothing that took long, and no file of the user's, is lost except through `groundmt clean`."""

import os
import re
import shutil
import signal
from contextlib import suppress
from subprocess import TimeoutExpired

import pytest
from helpers import assert_refused, planned, started, wait_for, write
from workflow.project import PAIR, Project, sentences

MODEL = f"{PAIR}/models/ovc_t/seed1"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("trained"))
    project.run()
    return project


@pytest.fixture
def project(trained, tmp_path):
    """A folder whose `ovc_t` is trained, and holds a file of the user's."""
    copy = Project(tmp_path)
    shutil.copytree(trained.folder, tmp_path, dirs_exist_ok=True)
    write(copy.model() / "notes.txt", "mine")
    return copy


def assert_undone(project, weights):
    project.run()
    assert project.weights() == weights
    assert (project.model() / "notes.txt").read_text() == "mine"
    assert "Nothing to be done" in project.run().stderr


def test_a_mistyped_setting_costs_nothing(project):
    before = project.weights()
    assert project.command("run", "--config", "network={subwords: 32}").returncode == 1
    assert "Trainings and tunings: 0." in project.run(command="check").stdout
    assert_undone(project, before)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_training_that_is_stopped_costs_nothing(project, how):
    before, endless = project.weights(), "training={epochs: 100000}"
    run = started(project.folder, "--configfile", "config.yaml", "--config", endless)
    assert wait_for(lambda: any(project.folder.glob(f"{PAIR}/checkpoints/*/*/[!.]*")), run)
    os.killpg(run.pid, how)
    with suppress(TimeoutExpired):
        run.wait(5)
    with suppress(ProcessLookupError):  # Started in the background, a run ignores Ctrl-C.
        os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    assert_undone(project, before)
    assert re.search(r"given up .*checkpoints/ovc_t/seed1", project.run(command="clean").stdout)


def test_each_recipe_is_trained_once(project):
    first = project.weights()
    project.run("--config", "training={epochs: 2}")
    second = project.weights()
    assert second[1] != first[1]
    assert_undone(project, first)
    project.run("--config", "training={epochs: 2}")
    assert project.weights() == second


@pytest.mark.parametrize(
    "system",
    [
        lambda folder: {"model": MODEL},
        lambda folder: {"model": str(folder / MODEL)},
        lambda folder: {"model": "link"},
        lambda folder: {"extends": "ovc_t", "start_from": str(folder / MODEL)},
        lambda folder: {"outputs": str(folder / PAIR / "outputs/ovc_t/seed1/{split}.own.txt")},
    ],
)
@pytest.mark.parametrize("rows", [["before", "ovc_t"], ["ovc_t"]])
def test_an_input_that_the_run_would_overwrite_is_refused(project, system, rows):
    before = project.weights()
    (project.folder / "link").symlink_to(MODEL)
    project.set(systems={"before": system(project.folder)}, rows=rows, training={"epochs": 2})
    assert_refused(project.command("run"), "as an input, but this run may replace .* Copy it")
    checked = project.command("check")
    assert (checked.returncode, "this run may replace" in checked.stderr) == (1, True)
    assert project.weights() == before


@pytest.mark.parametrize("prefix", ["", "{folder}/"])
def test_a_system_cannot_start_from_its_own_folder(project, prefix):
    project.set(systems={"ovc_t": {"start_from": prefix.format(folder=project.folder) + MODEL}})
    assert_refused(project.command("run"), f"takes .*{MODEL} as an input")


def test_a_table_that_was_edited_by_hand_is_set_aside_for_good(project):
    edited = write(project.folder / "results/mine/tables/compare.tex", "My own layout")
    project.run()
    project.run("--yes", command="clean")
    (kept,) = project.folder.glob("results/mine/set_aside/tables/*/1/compare.tex")
    assert (kept.read_text(), "tabular" in edited.read_text()) == ("My own layout", True)


def test_a_model_with_no_record_is_set_aside_and_can_be_cleaned(project):
    weights = project.weights()[1]
    shutil.rmtree(project.folder / "results/mine/records")
    project.run("--config", "training={epochs: 2}")
    (kept,) = project.folder.glob("results/mine/set_aside/**/weights.safetensors")
    assert kept.read_bytes() == weights
    project.run("--yes", command="clean")
    assert [file.name for file in kept.parent.iterdir()] == ["notes.txt"]


def test_a_check_with_other_settings_leaves_the_split(tmp_path):
    project = Project(tmp_path, corpus=100)
    project.set({"text": "corpus.{lang}"})
    project.run(command="check")
    test = project.lines("results/mine/splits/test.en")
    project.write_set("corpus", project.lines("corpus.en") + sentences(100, seed=7))
    project.run("--config", "splitting={size: 50}", command="check")
    assert len(project.lines("results/mine/splits/test.en")) == 50
    project.run(command="check")
    assert project.lines("results/mine/splits/test.en") == test


def test_the_sets_of_a_folder_with_no_record_of_its_split_are_adopted(tmp_path):
    project = Project(tmp_path, corpus=100)
    project.set({"text": "corpus.{lang}"})
    corpus = project.lines("corpus.en")
    given = {"val": corpus[:7], "test": corpus[7:20], "train": corpus[20:]}
    for name, lines in given.items():
        project.write_set(f"results/mine/splits/{name}", lines)
    project.command("targets")
    assert "split_corpus" in planned(tmp_path, "--configfile", "config.yaml")
    assert not (tmp_path / "results/mine/split.parquet").exists()
    project.run(command="check")
    assert {name: project.lines(f"results/mine/splits/{name}.en") for name in given} == given


def test_clean_takes_only_what_we_wrote_and_nothing_that_is_needed(project):
    plain = project.config
    twins = {name: {"extends": "ovc_t"} for name in ("gone", "kept")}
    project.set(systems=twins, rows=["ovc_t", *twins], training={"epochs": 2})
    project.run()
    mine = write(project.model("gone") / "mine.txt", "")
    project.config = plain
    project.set(systems={"old": {"model": f"{PAIR}/models/kept/seed1"}}, training={"epochs": 2})
    project.run()

    def files():
        return {file for file in project.folder.glob("results/**/*") if file.is_file()}

    before, listed = files(), project.run(command="clean").stdout
    assert files() == before
    assert re.search(r"MB  set aside  results/mine/set_aside/en-de/models/ovc_t/seed1/1\n", listed)
    assert re.search(rf"MB  orphaned   {PAIR}/models/gone/seed1\n", listed)
    assert "Removed" in project.run("--yes", command="clean").stdout
    assert {file for file in files() if "gone" in str(file.relative_to(project.folder))} == {mine}
    assert [file.name for file in files() if "set_aside" in file.parts] == ["notes.txt"]
    assert project.weights("kept")
    assert "Nothing to be done" in project.run().stderr
    assert "Nothing is set aside" in project.run(command="clean").stdout


def test_clean_leaves_every_split(tmp_path):
    project = Project(tmp_path, corpus=100, train=9, val=9, test=9)
    own = 'corpora={mine: {text: "corpus.{lang}", split_off: [val, test]}}'
    for seed in (1, 2):
        split = f"splitting={{seed: {seed}}}"
        project.run("--config", split, own, command="check")
    splits = sorted(tmp_path.glob("results/mine/*split*/*"))
    project.run("--yes", command="clean")
    assert sorted(tmp_path.glob("results/mine/*split*/*")) == splits
    assert (len(splits), (tmp_path / "results/mine/split.parquet").exists()) == (7, True)


def test_a_run_speaks_of_the_set_aside_results_once_they_are_large(project):
    assert "groundmt clean" not in project.run("--config", "training={epochs: 2}").stderr
    with (project.folder / "results/mine/set_aside/large").open("wb") as sparse:
        sparse.truncate(2 * 10**9)
    assert re.search(r"take 2,000.\d MB .* `groundmt clean`", project.run().stderr)
