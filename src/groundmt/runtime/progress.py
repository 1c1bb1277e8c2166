"""How far a job has got: as log lines for a reader, and as records for the terminal's display.

Those records are at the level DEBUG, and have a `share` or a `busy` among their attributes.
"""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from operator import length_hint
from typing import TypeVar

log = logging.getLogger("groundmt")
OF_THIS_RUN = {"of_this_run": True}
"""The `extra` of a warning that says nothing of the job's result. Tables show all others."""

_SECONDS_BETWEEN_LINES = 20
_RECORDS_PER_TASK = 100
_EXAMPLES_SHOWN = 20

T = TypeVar("T")


def tracked(
    items: Iterable[T], task: str, total: int = 0, part: tuple[int, int] = (1, 1)
) -> Iterator[T]:
    """Yield the items, and say now and then how far the work on them has got.

    Items that have no length need a `total`. In the third of twelve epochs, `part` is (3, 12).
    """
    total, (number, parts) = total or length_hint(items), part
    log.debug("%s", task, extra={"share": (number - 1) / parts})
    for done, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if done % (1 + total // _RECORDS_PER_TASK) == 0 or done == total:
            log.debug("%s", task, extra={"share": (number - 1 + done / total) / parts})
        if done == 1:  # The first item also pays for compiling, so the pace is that of the others.
            started = reported = now
        elif now - reported >= _SECONDS_BETWEEN_LINES:
            reported = now
            left = (now - started) / (done - 1) * (total - done)
            log.info("%s: %d%%, about %d s left", task, 100 * done // total, left)


@contextmanager
def busy(activity: str) -> Iterator[None]:
    """Say that the job is held up by something that later runs are spared, such as a download."""
    log.debug("%s", activity, extra={"busy": True})
    try:
        yield
    finally:
        log.debug("%s", activity, extra={"busy": False})


def first_few(items: Sequence[object]) -> str:
    """The first few items, for a message."""
    shown = ", ".join(map(str, items[:_EXAMPLES_SHOWN]))
    hidden = len(items) - _EXAMPLES_SHOWN
    return f"{shown} and {hidden} more" if hidden > 0 else shown
