"""What moved code and a raised revision rerun, and how a user keeps the models."""

import shutil
import subprocess
import sys

import pytest
from helpers import build, copy_of_project, edit, planned, write, write_cipher

CONFIG = """
corpus: mine
corpora: {mine: {source: en, target: de}}
network: {embedding: 8, hidden: 8}
training: {epochs: 1}
search: {max_length: 5}
tables: {compare: {systems: [ovc_t], metrics: [bleu]}}
"""
OPTIONS = "--configfile", "config.yaml"
MODEL = "results/mine/en-de/models/ovc_t/seed1"


@pytest.fixture
def project(tmp_path):
    """A copy of groundmt, which has built a table in `tmp_path`."""
    write_cipher(tmp_path, dict.fromkeys(["train", "val", "test"], 20))
    write(tmp_path / "config.yaml", CONFIG)
    project = copy_of_project(tmp_path / "project")
    build(tmp_path, *OPTIONS, project=project)
    return project


def test_moving_a_stages_code_reruns_nothing(tmp_path, project):
    stage = project / "src/groundmt/neural/training/stage.py"
    stage.rename(stage.with_name("moved.py"))
    edit(project / "rules/neural.smk", "training.stage:", "training.moved:")
    assert planned(tmp_path, *OPTIONS, project=project) == set()
    shutil.rmtree(tmp_path / MODEL)
    assert "rule train:" in build(tmp_path, MODEL, *OPTIONS, project=project)


def test_keep_models_reruns_all_else_and_leaves_nothing_to_do(tmp_path, project):
    for rules, stage in (("corpus", "pair_sentences"), ("neural", "train_network")):
        call = f'{stage}",\n            revision='
        edit(project / f"rules/{rules}.smk", call, f"{call}1 + ")
    assert {"pair", "train"} <= planned(tmp_path, *OPTIONS, project=project)
    pairs, before = tmp_path / "results/mine/en-de/pairs/train.parquet", tmp_path / "before"
    before.hardlink_to(pairs)
    kept = write(tmp_path / MODEL / "witness", "")
    main = "import sys; sys.path.insert(0, 'project/src'); from groundmt.cli.commands import main"
    command = [sys.executable, "-c", f"{main}; main()", "run", "--keep-models"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert kept.exists()
    assert not pairs.samefile(before)
    assert planned(tmp_path, *OPTIONS, project=project) == set()
