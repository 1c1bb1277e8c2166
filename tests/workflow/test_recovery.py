"""Kills, second runs and full disks."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from random import Random

import pytest
from helpers import build, snakemake, started, wait_for, write, write_cipher

from groundmt.storage.schemas.results import OUTPUTS

CONFIG = """
corpus: mine
corpora: {mine: {source: en, target: de}}
network: {embedding: 16, hidden: 16}
training: {epochs: 12, patience: 1000, batch_tokens: 100, learning_rate: 0.01}
tuning: {iterations: 3, nbest: 20}
rescoring: {nbest: 10}
tables: {compare: {metrics: [bleu], baseline: btg}}
"""
OPTIONS = "--cores", "2", "--configfile", "mine.yaml"
PROGRESS = r"Finished jobid|Epoch \d+: loss|Round \d+"


def prepare(folder):
    write_cipher(folder, {"train": 200, "val": 30, "test": 30})
    write(folder / "mine.yaml", CONFIG)
    return folder


def results(folder):
    outputs = {
        p.parts[-3]: OUTPUTS.read(p) for p in folder.glob("results/*/*/outputs/*/*/*.parquet")
    }
    return outputs, {path.name: path.read_bytes() for path in folder.glob("results/*/tables/*")}


def test_ten_kills_change_no_translation_and_no_table(tmp_path_factory):
    unbroken, broken = (prepare(tmp_path_factory.mktemp(name)) for name in ("unbroken", "broken"))
    build(unbroken, *OPTIONS)
    random, log = Random(1), broken / "run.log"
    for kill in range(10):
        run, steps = started(broken, *OPTIONS), random.randint(1, 2)
        wait_for(lambda steps=steps: len(re.findall(PROGRESS, log.read_text())) >= steps, run)
        time.sleep(random.uniform(0, 0.3))
        (os.killpg if kill % 2 else os.kill)(run.pid, signal.SIGKILL)
        assert run.wait() == -signal.SIGKILL, log.read_text()
    build(broken, *OPTIONS)
    assert results(broken) == results(unbroken)
    assert set(results(broken)[0]) == {"btg", "ovc_t", "joined_t"}
    assert not list(broken.glob("results/**/.*.????????????????????????????????"))


def test_a_second_run_is_refused_and_then_stops_what_the_first_left(tmp_path):
    model, log = "results/mine/en-de/models/ovc_t/seed1", prepare(tmp_path) / "run.log"
    build(tmp_path, *(f"results/mine/en-de/pairs/{s}.parquet" for s in ("val", "test")), *OPTIONS)
    first = started(tmp_path, model, *OPTIONS, "--config", "training={epochs: 999}")
    try:
        assert wait_for(lambda: "Epoch 1:" in log.read_text(), first)
        refused = snakemake(tmp_path, *OPTIONS)
        assert (refused.returncode, first.poll()) == (1, None)
        assert "Another run is working" in refused.stdout

        first.kill()
        first.wait()
        build(tmp_path, model, *OPTIONS, "--config", "training={epochs: 2}")
        assert "A later run has taken over" in log.read_text()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(first.pid, signal.SIGKILL)


def python(folder, code, **options):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=False, **options
    )


def test_a_job_of_an_earlier_run_replaces_no_file(tmp_path):
    write(tmp_path / ".snakemake/groundmt.run", "second")
    file = write(tmp_path / "file", "kept\n")
    code = "from groundmt.storage.files import *; write_lines(Path('file'), ['new'])"
    for token, content in (("first", "kept\n"), ("second", "new\n")):
        python(tmp_path, code, env={**os.environ, "GROUNDMT_RUN": token})
        assert file.read_text() == content


FAILING_JOB = """
from pathlib import Path
from groundmt.pipeline.bridge import job

def stage(*_):
    Path(".snakemake/groundmt.run").write_text("{owner}")
    raise FileNotFoundError

job._run = stage
job.main("null", "null", "job.log")
"""


@pytest.mark.parametrize("owner", ["first", "second"])
def test_a_job_that_fails_after_a_takeover_names_that_as_the_cause(tmp_path, owner):
    write(tmp_path / ".snakemake/groundmt.run", "first")
    code = FAILING_JOB.format(owner=owner)
    job = python(tmp_path, code, env={**os.environ, "GROUNDMT_RUN": "first"})
    assert job.returncode == 1
    assert ("A later run has taken over" in job.stderr) == (owner == "second")
    assert ("The stage failed" in job.stderr) == (owner == "first")


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "results").mkdir()
    mounted = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48k", "tmpfs", disk], check=False)
    if mounted.returncode:
        pytest.skip("mounting a small disk needs root")
    yield disk
    subprocess.run(["umount", disk], check=True)


def test_a_full_disk_leaves_nothing_that_passes_for_whole(tmp_path, small_disk):
    model = "results/mine/en-de/models/ovc_t/seed1"
    result = snakemake(prepare(tmp_path), model, *OPTIONS)
    assert result.returncode != 0
    assert "The disk is full" in result.stdout
    assert not (tmp_path / model).exists()
    subprocess.run(["mount", "-o", "remount,size=50m", small_disk], check=True)
    build(tmp_path, model, *OPTIONS)
    assert (tmp_path / model / "model.json").exists()


def test_jobs_take_the_lowest_free_place_among_the_cards(tmp_path):
    code = "from groundmt.runtime.folder_lock import *\n"
    code += "print(acquire_gpu_slot(Path()), flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": tmp_path}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as first:
        assert first.stdout.readline() == b"0\n"
        assert python(tmp_path, code, input="\n").stdout == "1\n"
        first.kill()
    assert python(tmp_path, code, input="\n").stdout == "0\n"
