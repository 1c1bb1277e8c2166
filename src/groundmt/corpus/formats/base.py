"""The interface of a corpus format."""

from abc import ABC, abstractmethod
from collections import Counter
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    """One row of a corpus file, with the line on which it starts, for messages."""

    line: int
    cells: list[str]
    fault: str = ""
    """Why the row could not be read; empty if it could."""


NOT_TEXT = "\0"
"""Marks a cell that is not text, such as a list. It is an error only if its column is used."""


class CorpusFormat(ABC):
    """A way to store a corpus as rows and columns. `reading.py` finds what the columns mean."""

    suffixes: tuple[str, ...]
    line_name = "line"
    """What messages call the unit that `Row.line` counts."""
    has_names = False
    """Whether the first row is always a header, and the order of the columns means nothing."""

    @abstractmethod
    def rows(self, path: Path) -> list[Row]:
        """All rows, with text in their cells. They may be empty, and differ in width."""


def usual_width(rows: list[Row]) -> int:
    """The most frequent number of cells in a row, among the rows with two or more."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1 and any(row.cells))
    return max(widths, key=widths.__getitem__, default=0)


def cell_text(value: object) -> str:
    """A typed cell as text. An id of 7 may have been stored as 7.0."""
    if isinstance(value, list | dict | bytes):
        return NOT_TEXT
    if value is None or value != value:  # pandas stores an empty cell as NaN.
        return ""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
