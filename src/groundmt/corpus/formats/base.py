"""What a corpus format says of itself."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    """One row of a corpus file, with the line on which it starts, for messages."""

    line: int
    cells: list[str]


class CorpusFormat(ABC):
    """A way to store a corpus as rows and columns. `columns.py` finds what the columns mean."""

    suffixes: tuple[str, ...] = ()

    @abstractmethod
    def rows(self, path: Path) -> list[Row]:
        """The rows that are not empty, all of one width, with `normalized` text in their cells."""
