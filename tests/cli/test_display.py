"""What `groundmt run` shows, from first to last."""

import os
import pty
import re
import signal
import subprocess
from functools import partial

import helpers
import pytest
from helpers import GROUNDMT, assert_refused, write, write_cipher
from tensorboardX.proto.event_pb2 import Event

from groundmt.cli.terminal.ending import failures
from groundmt.cli.terminal.state import RunningJob, RunState
from groundmt.pipeline.bridge.outline import OutlinedJob, RunOutline
from groundmt.storage.schemas.results import CURVE

CONFIG = """
corpus: mine
corpora: {mine: {source: en, target: de}}
network: {embedding: 16, hidden: 16}
training: {epochs: 2, patience: 999}
search: {max_length: 8}
systems: {"[b]theirs": {outputs: "{split}.de"}}
tables: {compare: {systems: [ovc_t, "[b]theirs"], metrics: [bleu]}}
"""
groundmt = partial(helpers.groundmt, quickly=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first run")
    write_cipher(folder, {"train": 40, "val": 10, "test": 10})
    write(folder / "config.yaml", CONFIG)
    return folder


@pytest.fixture(scope="module")
def first_run(folder):
    checked = groundmt("check", "--directory", folder, "--cores", 2)
    return checked, groundmt("run", "--directory", folder, "--cores", 2)


def test_check_says_what_the_run_has_to_do(folder, first_run):
    checked, run = first_run
    jobs = re.search(r"Done: (\d+) of \1 jobs", run.stderr)[1]
    assert checked.stdout.endswith(
        f"at most {jobs} jobs to do. Trainings and tunings: 1. Pictures to detect: 0.\n"
    )
    assert checked.stderr == ""


def test_a_piped_run_is_short_and_ends_with_the_table_and_what_comes_next(folder, first_run):
    _, run = first_run
    assert run.returncode == 0
    assert len(run.stderr.splitlines()) < 20
    assert "rule" not in run.stderr
    assert re.search(r"\[b\]theirs +100\.00 ", run.stdout)
    assert "[b]theirs scores 100.00 BLEU" in run.stdout
    assert f"groundmt run report --directory '{folder}'`" in run.stdout
    command = re.search(r"Next: +\S+ (translate .*) < input\.en\n$", run.stdout)[1]
    translated = subprocess.run(f"echo red dog | {GROUNDMT} {command}", shell=True, check=False)
    assert translated.returncode == 0
    assert not list(folder.glob(".snakemake/groundmt.news*"))


def test_verbose_and_a_dry_run_give_snakemakes_own_output(folder, first_run):
    for flag in ("--verbose", "-nc1"):
        run = groundmt("run", flag, "--directory", folder)
        assert "Building DAG of jobs" in run.stdout + run.stderr


def test_training_leaves_its_curves_for_tensorboard(folder, first_run):
    (file,) = (folder / "results/mine/en-de/tensorboard/ovc_t/seed1").iterdir()
    rest, found = file.read_bytes(), {}
    while rest:  # A record has its length, a checksum, the event, and another checksum.
        end = 12 + int.from_bytes(rest[:8], "little")
        event, rest = Event.FromString(rest[12:end]), rest[end + 4 :]
        found |= {(value.tag, event.step): value.simple_value for value in event.summary.value}
    for epoch in CURVE.read(folder / "results/mine/en-de/curves/ovc_t/seed1.parquet"):
        logged = [found[tag, epoch.epoch] for tag in ("train/loss", "val/loss", "val/bleu")]
        assert logged == pytest.approx([epoch.loss, epoch.val_loss, epoch.val_bleu])
    assert len(found) == 2 * 4


def test_a_failure_ends_with_its_stages_message_once(folder, first_run):
    write(folder / "short.test", "one line\n")
    theirs = "systems={'[b]theirs': {outputs: 'short.{split}'}}"
    run = groundmt("run", "--directory", folder, "--config", theirs)
    assert_refused(run, r"import outputs \[b\]theirs test failed \(log: .*\.log\):\n")
    assert run.stderr.count("short.test") == 1
    assert len(run.stderr.splitlines()) <= 6


def test_a_job_that_is_killed_is_said_to_have_left_no_message(tmp_path):
    run = RunState(RunOutline(None, {0: OutlinedJob("train", {}, "", "a.log")}, [0]))
    run.started[0], run.failed, run.last_words = RunningJob("train", None), {0}, "Killed\n"
    assert "as when memory runs out. The last output:\nKilled" in "".join(failures(run, tmp_path))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["reprot"], "did you mean 'report'.*groundmt targets"),
        (["--cors", "2"], "^groundmt: unrecognized arguments: --cors\n$"),
        (["--cores", "many"], "must be integer"),
        (["--forcerun", "trian"], "trian"),
    ],
)
def test_a_mistaken_argument_gets_a_message(folder, arguments, message):
    assert_refused(groundmt("run", *arguments, "--directory", folder), message)


def test_targets_lists_the_tables_of_the_config(folder):
    listed = groundmt(
        "targets", "--directory", folder, "--config", "tables={own: {systems: [btg]}}"
    )
    assert re.match(
        r"compare +A table of ovc_t, \[b\]theirs \(the default\)\nreport ", listed.stdout
    )
    assert re.search(r"^own +A table of btg$", listed.stdout, re.MULTILINE)


def test_a_terminal_shows_the_training_live_and_ctrl_c_says_how_to_go_on(folder, first_run):
    screen, terminal = pty.openpty()
    command = [GROUNDMT, "run", "--config", "training={epochs: 999}"]
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    options = {"cwd": folder, "env": environment, "start_new_session": True}
    # A test run in the background ignores Ctrl-C, and would hand that down.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, **streams, **options, preexec_fn=heeding) as run:
        os.close(terminal)
        shown = b""
        try:
            while not re.search(rb"train ovc_t .* epoch \d+ of 999, val BLEU \d", shown):
                shown += os.read(screen, 4096)
        finally:
            os.killpg(run.pid, signal.SIGINT)
        while b"are kept" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert run.returncode == 130
    assert re.search(rb"0 of \d+ jobs.* gone", shown)
    assert b"To go on, give the same command again" in shown
    assert b"Traceback" not in shown
