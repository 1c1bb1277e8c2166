"""Finds a corpus file's header, or finds that it has none."""

from itertools import chain
from pathlib import Path
from statistics import median
from typing import NamedTuple

from groundmt.corpus.formats.base import Row, usual_width
from groundmt.corpus.formats.names import places_naming, places_of_languages
from groundmt.corpus.settings import Column, Columns
from groundmt.runtime import InputError
from groundmt.settings.base import Settings

_ROWS_SEARCHED = 10


class FileLayout(Settings):
    """What the config says of the file."""

    source: str
    target: str
    columns: Columns | None = None
    header: bool | None = None
    pictures: bool = False
    is_training: bool = False


class Heading(NamedTuple):
    """A file's rows, divided at its header."""

    names: list[str]
    """The column names; empty if the file has no header."""
    titles: list[Row]
    body: list[Row]
    width: int
    """The number of cells in a full row. A row may omit those after the last named column."""


def find_heading(rows: list[Row], layout: FileLayout, path: Path, has_names: bool) -> Heading:
    """Find the header, which may stand below a title. `has_names` says that it is the first row."""
    place = 0 if has_names else _place_of_header(rows, layout, path)
    if place is None:
        return Heading([], [], rows, usual_width(rows))
    names = rows[place].cells
    width = len(names) if len(names) > 1 else usual_width(rows)  # One cell may be a title.
    return Heading(names, rows[:place], rows[place + 1 :], width)


def _place_of_header(rows: list[Row], layout: FileLayout, path: Path) -> int | None:
    wanted = [name for name in _given_columns(layout) if isinstance(name, str)]
    if layout.header is False and not wanted:
        return None
    top = rows[:_ROWS_SEARCHED]
    if wanted:
        found = [sum(name.casefold() in folded(row.cells) for name in wanted) for row in top]
        return found.index(max(found)) if any(found) else _first_full_row(top)
    # A title may name both languages too, but the header comes last.
    naming = [
        n
        for n, row in enumerate(top)
        if places_of_languages(row.cells, layout.source, layout.target)
    ]
    if naming:
        return next(n for n in naming if n + 1 not in naming or top[n].cells == top[n + 1].cells)
    full = _first_full_row(top)
    if layout.header:
        return full if _may_be_header(rows[full:], layout) else 0
    if full or _may_be_header(rows, layout):
        raise InputError(
            f"{path}, line {rows[0].line} may be a header or a title. Remove a title, "
            "or set `header: true` or `header: false`."
        )
    return None


def _first_full_row(rows: list[Row]) -> int:
    return next((n for n, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), 0)


def _may_be_header(rows: list[Row], layout: FileLayout) -> bool:
    """Whether the first row names one of the languages, or has single words above sentences."""
    first = rows[0].cells
    named = {*chain(*places_naming(first, layout.source, layout.target))}
    # "German" beside "Deutsch" is a pair, but beside "Some text" it may be a header.
    if len(named) not in (0, 2) and all(len(cell.split()) <= 2 for cell in first):
        return True
    longest, *others = (max(len(cell.split()) for cell in row.cells) for row in rows[:1000])
    return longest == 1 and bool(others) and median(others) > 1


def _given_columns(layout: FileLayout) -> list[Column | None]:
    if not (columns := layout.columns):
        return []
    return [
        columns.source,
        columns.target,
        columns.image,
        *columns.references,
        *(columns.box or ()),
    ]


def folded(cells: list[str]) -> list[str]:
    """The cells in one case, to compare them."""
    return [cell.casefold() for cell in cells]
