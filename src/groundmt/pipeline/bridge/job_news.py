"""How a job's progress, warnings and error reach the display: as lines of JSON in a file.

A job may run on another node, so the file lies in the working folder. The run names its place in
the environment, which the jobs inherit.
"""

import hashlib
import json
import logging
import os
from pathlib import Path
from typing import NamedTuple

VARIABLE = "GROUNDMT_NEWS"


class News(NamedTuple):
    """One log record. `runtime/progress.py` says what `share` and `busy` are."""

    level: int
    text: str
    share: float | None
    busy: bool | None


def _file_of(log_file: str) -> Path:
    return Path(os.environ[VARIABLE], hashlib.sha256(log_file.encode()).hexdigest()[:16])


class _NewsFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        text = record.getMessage()
        if record.exc_info:
            text += f" with {record.exc_info[1]!r}. Its log has the traceback."
        fields = vars(record)
        return json.dumps(News(record.levelno, text, fields.get("share"), fields.get("busy")))


def news_handlers(log_file: str) -> list[logging.Handler]:
    """The handler for the job with this log, if a display is listening."""
    if VARIABLE not in os.environ or not _file_of(log_file).parent.is_dir():
        return []
    handler = logging.FileHandler(_file_of(log_file), encoding="ascii")
    handler.setFormatter(_NewsFormatter())
    return [handler]


class NewsReader:
    """Follows the file of the job with this log."""

    def __init__(self, log_file: str) -> None:
        self._file, self._read = _file_of(log_file), 0

    def fresh(self) -> list[News]:
        """What the job has said since the last call. A half-written line waits for the next."""
        if not self._file.exists():
            return []
        with self._file.open("rb") as file:
            file.seek(self._read)
            *lines, _ = file.read().split(b"\n")
        self._read += sum(len(line) + 1 for line in lines)
        return [News(*json.loads(line)) for line in lines]
