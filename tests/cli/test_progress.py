"""The display's arithmetic, on a clock that the tests move."""

import io
import logging

import pytest
from rich.console import Console

from groundmt.cli.terminal.state import RunState
from groundmt.cli.terminal.views import LinesView
from groundmt.pipeline.bridge import job_news
from groundmt.pipeline.bridge.outline import OutlinedJob, RunOutline
from groundmt.runtime import busy, log, progress, tracked


@pytest.fixture
def run(tmp_path, monkeypatch, caplog):
    """Two trainings on one core. This process is the first, and has just started."""
    monkeypatch.setenv(job_news.VARIABLE, str(tmp_path))
    monkeypatch.setattr(log, "handlers", job_news.news_handlers("0.log"))
    caplog.set_level(logging.DEBUG, log.name)
    jobs = {id: OutlinedJob("train", {"seed": str(id + 1)}, "", f"{id}.log") for id in (0, 1)}
    run = RunState(RunOutline(None, jobs, [0, 1]))
    run.start(0)
    yield run
    log.handlers[0].close()


def spend(run, seconds):
    run.pass_time(0)
    run.pass_time(seconds)


def test_a_jobs_pace_leaves_out_compiling(run):
    for item in tracked(range(100), "Epoch"):
        if item == 0:
            with busy("compiling"):
                spend(run, 120)
                assert run.started[0].status == "compiling"
        if item == 10:
            break
        spend(run, 3)
    run.pass_time(0)
    assert run.started[0].seconds_left == pytest.approx(90 * 3, rel=0.02)


def test_the_logs_time_left_leaves_out_the_first_item(monkeypatch, caplog):
    monkeypatch.setattr(progress.time, "monotonic", iter([120, 130, 140, 150]).__next__)
    with caplog.at_level(logging.INFO, log.name):
        list(tracked(range(4), "Decoding"))
    assert caplog.messages == ["Decoding: 75%, about 10 s left"]


def test_a_pipe_gets_a_line_for_each_tenth_of_a_long_job_and_each_warning_once(run):
    view = LinesView(Console(file=(pipe := io.StringIO())))
    for _ in tracked(range(500), "Epoch 3 of 12"):
        log.warning("Few pairs")
        spend(run, 1)
        view.update(run)
    run.end(0)
    run.start(1)
    spend(run, 5)
    run.end(1)
    view.update(run)
    warning, *tenths, end = pipe.getvalue().splitlines()
    assert warning == "Warning: Few pairs"
    assert (len(tenths), end) == (10, "train: done in 8:20")
    assert tenths[5] == "train: 50%, epoch 3 of 12, 4:07 left (0 of 2 jobs)"
