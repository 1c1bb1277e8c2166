"""How a job's warnings outlive its log: from there into its record, and on into the tables."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

_WARNING = re.compile(r"^[\d-]+ [\d:]+ Warning: (.*)$", re.MULTILINE)


class LogFormatter(logging.Formatter):
    """Writes a job's log, and marks the warnings that a reader of its result should know."""

    def format(self, record: logging.LogRecord) -> str:
        time, text = self.formatTime(record, "%Y-%m-%d %H:%M:%S"), super().format(record)
        if record.levelno == logging.WARNING and "of_this_run" not in vars(record):
            return f"{time} Warning: {' '.join(text.split())}"
        return f"{time} {text}"


def warnings_in(log: str) -> list[str]:
    """The marked warnings of a finished job."""
    with suppress(OSError):
        return list(dict.fromkeys(_WARNING.findall(Path(log).read_text("utf-8", "replace"))))
    return []


def for_a_table(jobs: Iterable[tuple[Mapping[str, str], list[str]]]) -> list[str]:
    """Each warning once, with the systems that it is about. A job is its wildcards and warnings."""
    systems = defaultdict[str, set[str]](set)
    for wildcards, warnings in jobs:
        for warning in warnings:
            systems[warning.removesuffix(".")].add(wildcards.get("system", ""))
    names = {warning: ", ".join(sorted(filter(None, own))) for warning, own in systems.items()}
    return sorted(f"Warning{own and f' for {own}'}: {warning}." for warning, own in names.items())
