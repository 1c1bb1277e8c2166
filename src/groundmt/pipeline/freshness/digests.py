"""Digests of files' content, with a cache so that unchanged files are not read again."""

import hashlib
import json
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from groundmt.storage.files import digest_of_file, write_lines

_SETTLED_NS = 2 * 10**9
"""Some file systems keep whole seconds, so a second edit within this time may leave no trace."""


class Digests:
    """Takes one digest of a group of files, and remembers it while their status stays the same.

    The status includes the inode and its change time, which no copy or `touch` can set back.
    """

    def __init__(self, cache: Path) -> None:
        self._cache, self._known = cache, dict[str, list[str]]()
        with suppress(OSError, ValueError):  # Without the cache, the files are only read again.
            self._known = json.loads(cache.read_bytes())

    def of(self, files: Sequence[str], are_ours: bool = False) -> str:
        """A digest of the files' names and content. It also tells which cannot be read.

        Files that `are_ours` have just been written by a job, and nobody is still editing them.
        """
        statuses, key = list(map(_status, files)), _digest_of(files)
        stamp, now = _digest_of(statuses), time.time_ns()
        old_stamp, digest = self._known.get(key, ("", ""))
        if stamp != old_stamp:
            digest = digest_of_moved({file: file for file in files})
            if are_ours or all(now - changed > _SETTLED_NS for changed, *_ in statuses):
                self._known[key] = [stamp, digest]
        return digest

    def save(self) -> None:
        """Keep the cache for the next run."""
        write_lines(self._cache, [json.dumps(self._known)])


def digest_of_moved(places: Mapping[str, str]) -> str:
    """The digest that files had under their old names, given each one's place now."""
    return _digest_of([(name, _content(place)) for name, place in places.items()])


def _status(file: str) -> tuple[int, ...]:
    try:
        status = os.stat(file)  # noqa: PTH116 (pathlib is slow on 60,000 files)
    except OSError:
        return (0,)
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


def _content(file: str) -> str | None:
    try:
        return digest_of_file(file)
    except OSError:
        return None  # The job that needs the file will say why.


def _digest_of(values: Sequence[object]) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()
