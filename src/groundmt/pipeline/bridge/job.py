"""Runs one stage for a rule: the other end of `wiring`."""

import atexit
import errno
import gc
import inspect
import json
import logging
import pkgutil
import resource
import signal
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from groundmt.pipeline.bridge.job_news import news_handlers
from groundmt.pipeline.freshness.job_warnings import LogFormatter
from groundmt.runtime import InputError, log
from groundmt.runtime.folder_lock import keep_watch, run_lives, stop_if_superseded
from groundmt.runtime.hub_revisions import pin_revisions
from groundmt.storage.checkpoints import Checkpoint, fingerprint
from groundmt.storage.files import remove_leftovers
from groundmt.storage.paths import files_in

_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


def main(context: str, settings: str, log_file: str) -> None:
    """Run the stage that `context` names, with its log, and exit with 1 if it fails."""
    keep_watch()
    # Ctrl-C ends a job at once, in compiled code too, and with no traceback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    _log_to(log_file)
    try:
        _run(json.loads(context), settings)
    except Exception as error:
        stop_if_superseded()  # A later run may have cleared this job's files since the last look.
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            sys.exit(f"The disk is full ({error}). Make room, and give the same command again.")
        if isinstance(error, InputError):
            log.error("%s", error)
        else:
            log.exception("The stage failed")
        sys.exit(1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _BYTES_PER_UNIT
    log.info("Done in %.0f CPU seconds and %.0f MB", time.process_time(), peak / 1e6)


def _run(context: dict[str, Any], settings: str) -> None:
    call = json.loads(settings)
    given = {**context["input"], **context["output"], **context["unwatched"], **call["arguments"]}
    pin_revisions(context["hub_notes"])
    if "device" in context:
        from groundmt.runtime.devices import take_device

        given["device"] = take_device(context["device"])
    stage = pkgutil.resolve_name(f"groundmt.{context['stage']}")
    # Searching the libraries for cycles, as they load and at exit, costs half a second a job.
    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)
    parameters = inspect.signature(stage, eval_str=True).parameters
    if "threads" in parameters:
        given["threads"] = context["threads"]
    for output in _paths(context["output"]):
        remove_leftovers(output)
    checkpoint = None
    if "checkpoint" in parameters:
        inputs = _paths(context["input"])
        checkpoint = Checkpoint(Path(given["checkpoint"]), fingerprint(inputs, settings))
        given["checkpoint"] = checkpoint
    # An input that the stage does not name goes to its `**` parameter, which is for files.
    types = defaultdict(lambda: Path, {name: p.annotation for name, p in parameters.items()})
    stage(**{name: TypeAdapter(types[name]).validate_python(given[name]) for name in given})
    # With no run left to record this job as done, the next run will want its progress.
    if checkpoint and run_lives():
        checkpoint.discard()


def _paths(named: dict[str, str | list[str]]) -> list[Path]:
    return [Path(file) for name in sorted(named) for file in files_in(named[name])]


def _log_to(file: str) -> None:
    to_file = logging.FileHandler(file, encoding="utf-8")
    to_file.setFormatter(LogFormatter())
    to_terminal = logging.StreamHandler()
    to_terminal.setFormatter(
        logging.Formatter("[%(job)s] %(message)s", defaults={"job": Path(file).stem})
    )
    for handler in (to_file, to_terminal):
        handler.setLevel(logging.INFO)
    log.handlers = [*news_handlers(file), to_file, to_terminal]
    log.setLevel(logging.DEBUG)
    log.propagate = False
