"""The display's arithmetic, on a clock that the tests move."""

import io
import logging
from pathlib import Path

import pytest
from rich.console import Console

from groundmt.cli.terminal import job_news, time_left
from groundmt.cli.terminal.outline import OutlinedJob, RunOutline
from groundmt.cli.terminal.state import RunState
from groundmt.cli.terminal.time_left import TimeLeft, roughly, wall_seconds
from groundmt.cli.terminal.views import LinesView
from groundmt.runtime import busy, log, progress, tracked


class EachAHundredSeconds:
    def __init__(self, *_):
        self.seconds, self.compiling = lambda *_: 100, lambda _: 0


def outline_of(cores, *after):
    jobs = {
        id: OutlinedJob("train", {"seed": str(id + 1)}, 1, "", f"{id}.log", list(others))
        for id, others in enumerate(after)
    }
    return RunOutline(None, jobs, list(jobs), cores, Path())


@pytest.fixture
def run(tmp_path, monkeypatch, caplog):
    """Two trainings on one core. This process is the first, and has just started."""
    monkeypatch.setenv(job_news.VARIABLE, str(tmp_path))
    monkeypatch.setattr(time_left, "Durations", EachAHundredSeconds)
    monkeypatch.setattr(log, "handlers", job_news.news_handlers("0.log"))
    caplog.set_level(logging.DEBUG, log.name)
    run = RunState(outline_of(1, [], []))
    run.start(0)
    yield run
    log.handlers[0].close()


def spend(run, seconds):
    run.pass_time(0)
    run.pass_time(seconds)


def test_the_time_is_that_of_the_busiest_core_or_of_the_longest_chain():
    left = {0: 10, 1: 20, 2: 30, 3: 40}
    graph = [], [0], [1], []
    assert [wall_seconds(outline_of(cores, *graph), left) for cores in (1, 2, 9)] == [100, 60, 60]


def test_a_jobs_pace_leaves_out_compiling_and_corrects_the_guess_for_its_like(run):
    estimate = TimeLeft()
    assert estimate.seconds(run) == 200
    for item in tracked(range(100), "Epoch"):
        if item == 0:
            with busy("compiling"):
                spend(run, 120)
                assert run.started[0].status == "compiling"
        if item == 10:
            break
        spend(run, 3)
    run.pass_time(0)
    assert estimate.seconds(run) == pytest.approx(90 * 3 + 100 * 3, rel=0.02)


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
    warning, opening, *tenths, end = pipe.getvalue().splitlines()
    assert (warning, opening) == ("Warning: Few pairs", "0 of 2 jobs done, about 3 minutes left")
    assert (len(tenths), end) == (10, "train: done in 8:20")
    assert tenths[5] == "train: 50%, epoch 3 of 12 (0 of 2 jobs, about 12 minutes left)"


def test_a_guess_has_few_digits():
    guesses = [roughly(seconds) for seconds in (59, 200, 2222, 8000, 50_000, 500_000)]
    assert guesses[0] == "under a minute"
    assert [guess.removeprefix("about ") for guess in guesses[1:]] == [
        *("3 minutes", "35 minutes", "2.2 hours", "14 hours", "6 days")
    ]
