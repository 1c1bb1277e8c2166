"""Progress as log lines, which read the same in a terminal, a log file and a cluster's output."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from operator import length_hint
from typing import TypeVar

log = logging.getLogger("groundmt")

_SECONDS_BETWEEN_REPORTS = 20
_EXAMPLES_SHOWN = 20

T = TypeVar("T")


def tracked(items: Iterable[T], task: str, total: int = 0) -> Iterator[T]:
    """Yield the items, and say now and then how far the work on them has got.

    Items that have no length need a `total`.
    """
    total = total or length_hint(items)
    started = reported = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if now - reported >= _SECONDS_BETWEEN_REPORTS:
            reported = now
            left = (now - started) / done * (total - done)
            log.info("%s: %d%%, about %d s left", task, 100 * done // total, left)


def first_few(items: Sequence[object]) -> str:
    """The first few items, for a message."""
    shown = ", ".join(map(str, items[:_EXAMPLES_SHOWN]))
    hidden = len(items) - _EXAMPLES_SHOWN
    return f"{shown} and {hidden} more" if hidden > 0 else shown
