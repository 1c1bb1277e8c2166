"""The Slurm profile, on a real Slurm that `tests/slurm.sh` runs."""

import os
import re
import shutil
import subprocess

import pytest
from helpers import PROJECT, build, started, wait_for, write, write_cipher

from groundmt.storage.schemas.results import CURVE

PROFILE = "--workflow-profile", PROJECT / "workflow/profiles/slurm"
POLLING = "--slurm-status-command=squeue", "--slurm-init-seconds-before-status-checks=1"
SMALL = """
corpus: mine
corpora: {mine: {source: en, target: de}}
network: {embedding: 16, hidden: 16}
training: {epochs: 15, patience: 15, batch_tokens: 100}
"""


@pytest.fixture
def slurm(tmp_path_factory, monkeypatch):
    if not shutil.which("slurmctld") or os.geteuid():
        pytest.skip("a Slurm of our own needs root, slurm-wlm and munge")
    script, folder = PROJECT / "tests/slurm.sh", tmp_path_factory.mktemp("slurm")
    monkeypatch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
    monkeypatch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
    try:
        subprocess.run([script, "start", folder], check=True)
        yield
    finally:
        subprocess.run([script, "stop", folder], check=True)


def jobs(*options):
    """Each job's number, state, partition, CPUs, memory, minutes and rule."""
    command = ["squeue", "--noheader", "--sort=i", "--format=%i %T %P %C %m %l %k", *options]
    return [line.split() for line in subprocess.check_output(command, text=True).splitlines()]


def run_and_cancel_a_training(folder, *arguments):
    """Returns the cancelled job and its retry."""
    run = started(folder, *arguments, *PROFILE, *POLLING)
    checkpoint = wait_for(lambda: next(folder.glob("results/*/*/checkpoints/*/*/[!.]*"), None), run)
    assert checkpoint, (folder / "run.log").read_text()
    (cancelled,) = (job for job in jobs("--states=running") if job[-1].startswith("rule_train_w"))
    # The retry must keep to the config that the run began with.
    write(folder / "mine.yaml", "training: {epochs: 1}")
    subprocess.run(["scancel", cancelled[0]], check=True)
    assert run.wait() == 0, (folder / "run.log").read_text()[-6000:]
    first, retry = (job for job in jobs("--states=all") if job[-1] == cancelled[-1])
    assert (first[1], retry[1]) == ("CANCELLED", "COMPLETED")
    assert any("Resuming from" in log.read_text() for log in folder.glob("results/*/logs/*models*"))
    return first, retry


def test_a_cancelled_training_resumes_with_more_memory_and_time(slurm, tmp_path):
    write_cipher(tmp_path, {"train": 300, "val": 10, "test": 10})
    config = "--configfile", write(tmp_path / "mine.yaml", SMALL + "cluster: {partition: ours}")
    build(tmp_path, "results/mine/en-de/pairs/test.parquet", *config)
    first, retry = run_and_cancel_a_training(
        tmp_path, "results/mine/en-de/models/ovc_t/seed1", *config
    )
    assert first[2:4] == retry[2:4] == ["ours", "2"]
    assert int(retry[4].rstrip("M")) == 2 * int(first[4].rstrip("M"))
    assert (first[5][0], retry[5][0]) == ("4", "8")
    epochs = [
        row.epoch for row in CURVE.read(tmp_path / "results/mine/en-de/curves/ovc_t/seed1.parquet")
    ]
    assert epochs == list(range(1, 16))


@pytest.mark.slow
def test_the_demo_completes_and_gives_the_local_runs_btg_output(slurm, tmp_path_factory):
    cluster, local = (tmp_path_factory.mktemp(name) for name in ("cluster", "local"))
    run_and_cancel_a_training(cluster, "compare")
    output = "results/demo/en-fr/outputs/btg/seed1/test.own.txt"
    build(local, output)
    assert (cluster / output).read_bytes() == (local / output).read_bytes()
    submitted = {re.match(r"rule_(\w+?)(_wildcards|$)", job[-1])[1] for job in jobs("--states=all")}
    assert {"detect", "train", "tune", "join"} <= submitted
    assert not submitted & {"fetch_model", "score", "tabulate"}
