"""One run at a time owns a working folder, and the jobs of an earlier one must leave it alone.

The run holds an OS lock, which no kill can leave behind. It also writes a fresh token, which its
jobs inherit through the environment, on a cluster too. A job whose token is stale stops.
"""

import os
import sys
import threading
import time
import uuid
from itertools import count
from pathlib import Path

from groundmt.runtime.errors import InputError

_VARIABLE = "GROUNDMT_RUN"
_LOCK, _TOKEN = Path(".snakemake/groundmt.lock"), Path(".snakemake/groundmt.run")
_SECONDS_BETWEEN_LOOKS = 0.5


def _hold_lock(file: Path) -> bool:
    """Whether the lock was free. It is then held until this process ends."""
    file.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(file, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        os.lockf(descriptor, os.F_TLOCK, 0)
    except (BlockingIOError, PermissionError):
        os.close(descriptor)
        return False
    return True


def acquire_gpu_slot(folder: Path) -> int:
    """Take the lowest number that no other process holds. It is free again when this one ends."""
    return next(place for place in count() if _hold_lock(folder / str(place)))


def claim_folder() -> None:
    """Make this run the owner of the working folder, or refuse if another is."""
    if not _hold_lock(_LOCK):
        raise InputError(
            f"Another run is working in {Path.cwd()}. Wait for it, stop it, or use another folder."
        )
    token = os.environ[_VARIABLE] = uuid.uuid4().hex
    _TOKEN.write_text(token, "ascii")


def stop_if_superseded() -> None:
    """End this process at once if it is a job of a run that no longer owns the folder."""
    token = os.environ.get(_VARIABLE)
    if token and not (_TOKEN.exists() and _TOKEN.read_text("ascii") == token):
        try:
            print("A later run has taken over this folder, so this job stops.", file=sys.stderr)
        finally:  # Its terminal may be gone.
            os._exit(1)


def keep_watch() -> None:
    """Check in the background that this job's run still owns the folder.

    Otherwise a job that was left over would work on for hours, for nothing.
    """

    def watch() -> None:
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            stop_if_superseded()

    stop_if_superseded()
    threading.Thread(target=watch, daemon=True).start()


def run_lives() -> bool:
    """Whether a run holds the working folder now."""
    try:
        with _LOCK.open("r+b") as lock:
            os.lockf(lock.fileno(), os.F_TEST, 0)
    except (BlockingIOError, PermissionError):
        return True
    except FileNotFoundError:
        pass
    return False
