"""Runs Snakemake in this process, with our display in place of its output."""

import io
import os
import signal
import sys
import threading
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

import snakemake.cli
import snakemake.logging
from rich.console import Console
from snakemake.exceptions import CliException, format_exception_to_string
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from groundmt.cli.terminal import logger
from groundmt.cli.terminal.state import RunState
from groundmt.cli.terminal.views import LinesView, LiveView, RunView
from groundmt.pipeline.bridge import job_news
from groundmt.runtime import InputError

_SECONDS_BETWEEN_LOOKS = 0.25
_LAST_WORDS_BYTES = 4000


def is_declined(arguments: list[str]) -> bool:
    """Whether the arguments ask for something of Snakemake's own output."""
    _, asked = _parsed(arguments)
    wishes = asked.dryrun, asked.printshellcmds, asked.logger, asked.debug, asked.debug_dag
    return any(wishes) or asked.quiet is not None


def run_with_display(
    arguments: list[str], directory: Path, is_quiet: bool = False, targets: Sequence[str] = ()
) -> RunState:
    """Run Snakemake, and return how the run ended.

    `is_quiet` shows nothing in a pipe. `targets` take the place of those among the arguments.
    """
    run = logger.LogHandler.run = RunState()
    LoggerPluginRegistry().register_plugin("groundmt", logger)
    snakemake.logging.logger.propagate = False  # Or the command's own handler would repeat it.
    parser, parsed = _parsed([*arguments, "--logger", "groundmt"])
    parsed.targets = list(targets) or parsed.targets
    with _held_back(1) as (_, printed), _held_back(2) as (terminal, last_words):
        console = Console(file=terminal)
        in_a_pipe = RunView(Console(quiet=True)) if is_quiet else LinesView(console)
        view = LiveView(console) if console.is_interactive else in_a_pipe
        with redirect_stderr(terminal), _news_folder(directory), _noting_interrupts(run):
            with _watched(run, view):
                run.status = _snakemake(parser, parsed)
            last_words.seek(max(0, last_words.seek(0, os.SEEK_END) - _LAST_WORDS_BYTES))
            run.last_words = last_words.read().decode(errors="replace")
        sys.stdout.flush()
        printed.seek(0)
        run.printed = printed.read()
    return run


def _parsed(arguments: list[str]) -> tuple[ArgumentParser, Namespace]:
    said = io.StringIO()
    try:
        with redirect_stderr(said):  # Snakemake names its profile, and prints pages of usage.
            parser, parsed = snakemake.cli.parse_args(arguments)
    except SystemExit as end:
        if end.code:
            raise InputError(said.getvalue().rpartition("error: ")[2].strip()) from None
        raise
    except CliException as error:
        raise InputError(str(error)) from None
    return parser, parsed


def _snakemake(parser: ArgumentParser, parsed: Namespace) -> int | str:
    """Snakemake's exit status, or the message with which it ended."""
    try:
        return 0 if snakemake.cli.args_to_api(parsed, parser) else 1
    except SystemExit as end:
        return end.code or 0
    except KeyboardInterrupt:
        return 1
    except Exception as error:
        return str(format_exception_to_string(error))


@contextmanager
def _held_back(descriptor: int) -> Iterator[tuple[IO[str], IO[bytes]]]:
    """Keep what jobs write to a stream off the screen. Yields the real stream, and the catch."""
    encoding = sys.stderr.encoding
    with (
        os.fdopen(os.dup(descriptor), "w", 1, encoding, "backslashreplace") as real,
        TemporaryFile("a+b") as catch,
    ):
        os.dup2(catch.fileno(), descriptor)
        try:
            yield real, catch
        finally:
            os.dup2(real.fileno(), descriptor)


@contextmanager
def _news_folder(directory: Path) -> Iterator[None]:
    parent = directory.resolve() / ".snakemake"
    parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="groundmt.news.", dir=parent, ignore_cleanup_errors=True) as new:
        os.environ[job_news.VARIABLE] = new
        yield


@contextmanager
def _noting_interrupts(run: RunState) -> Iterator[None]:
    """Snakemake catches Ctrl-C itself, and then ends as it does after a failure."""

    def interrupt(*_: object) -> None:
        run.is_interrupted = True
        raise KeyboardInterrupt

    earlier = signal.getsignal(signal.SIGINT)
    if earlier is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)


@contextmanager
def _watched(run: RunState, view: RunView) -> Iterator[None]:
    """Keep the view up to date from a thread, and once more at the end."""
    over = threading.Event()

    def watch() -> None:
        last, is_over = time.monotonic(), False
        while not is_over:
            is_over, now = over.wait(_SECONDS_BETWEEN_LOOKS), time.monotonic()
            with run.lock:
                run.pass_time(now - last)
                view.update(run)
            last = now

    with view.shown():
        (thread := threading.Thread(target=watch, daemon=True)).start()
        try:
            yield
        finally:
            over.set()
            thread.join()
