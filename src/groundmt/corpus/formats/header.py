"""Finds a corpus file's header, and settles which column is which."""

import re
from collections import Counter
from itertools import chain
from pathlib import Path
from statistics import median
from typing import NamedTuple

from groundmt.corpus.formats.base import Row, usual_width
from groundmt.corpus.formats.columns import names_a_language, places_naming, places_of_languages
from groundmt.corpus.settings import Column, Columns
from groundmt.corpus.text.languages import language_of
from groundmt.runtime import InputError, log
from groundmt.settings.base import Settings, unknown

_ROWS_SEARCHED = 10
_SHARE_OF_REMARKS = 0.25
_VISUAL_GENOME_WIDTH = 7
_NUMBER = re.compile(r"-?[\d.]+")


class FileLayout(Settings):
    """What the config says of the file."""

    source: str
    target: str
    columns: Columns | None = None
    header: bool | None = None
    pictures: bool = False
    is_training: bool = False


class Places(NamedTuple):
    """The columns that are used, from 0."""

    texts: list[int]
    """The source, its translation, and any further references."""
    image: int | None
    box: list[int]


class Heading(NamedTuple):
    """A file's rows, as its header parts them."""

    names: list[str]
    """Empty if it has no header."""
    titles: list[Row]
    body: list[Row]
    width: int
    """How many cells a row has, of which it may lack those after the last name."""


def find_heading(rows: list[Row], layout: FileLayout, path: Path, has_names: bool) -> Heading:
    """Find the header, which may stand below a title. `has_names` says that it is the first row."""
    place = 0 if has_names else _place_of_header(rows, layout, path)
    if place is None:
        return Heading([], [], rows, usual_width(rows))
    names = rows[place].cells
    width = len(names) if len(names) > 1 else usual_width(rows)  # It may be a mere title.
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


def find_places(heading: Heading, layout: FileLayout, path: Path, has_names: bool) -> Places:
    """The columns that the config gives, or that are evident."""
    columns = layout.columns or _evident_columns(heading, layout, path, has_names)
    if layout.pictures and not columns.image:
        raise InputError(f"The corpus has pictures: name their column of {path} in `columns`.")

    def place(column: Column) -> int:
        return _place(column, heading.names, heading.width, path)

    texts = list(map(place, (columns.source, columns.target, *columns.references)))
    if places_of_languages(heading.names, layout.source, layout.target) == (texts[1], texts[0]):
        log.warning("By the header of %s, `columns` has the two languages swapped.", path)
    image = place(columns.image) if columns.image else None
    return Places(texts, image, list(map(place, columns.box or ())))


def _evident_columns(heading: Heading, layout: FileLayout, path: Path, has_names: bool) -> Columns:
    names, width, sample = heading.names, heading.width, heading.body[:1000]
    named = places_of_languages(names, layout.source, layout.target)
    boxes = sum(all(map(_NUMBER.fullmatch, row.cells[1:5])) for row in sample)
    # A spreadsheet may have empty margins, or a remark here and there.
    uses = Counter(place for row in sample for place, cell in enumerate(row.cells) if cell)
    filled = sorted(place for place in uses if uses[place] > _SHARE_OF_REMARKS * len(sample))
    if (
        _VISUAL_GENOME_WIDTH in (width, len(filled))
        and 2 * boxes >= len(sample)
        and {*(named or ())} <= {5, 6}
    ):
        source, target = named or ((6, 5) if language_of(layout.target).code == "en" else (5, 6))
        return Columns(image=1, box=(2, 3, 4, 5), source=source + 1, target=target + 1)

    if not named and (width == 2 or len(filled) == 2):
        named = _of_two_columns(
            names, (0, 1) if width == 2 else (filled[0], filled[1]), layout, has_names
        )
    if not named:
        listed = f" ({', '.join(names[:20])})" if names else ""
        raise InputError(
            f"{path} has {width} columns{listed}. Say which is {layout.source} and which is "
            f"{layout.target}, by name or by place, as in `columns: {{source: 2, target: 1}}`."
        )
    image = "image" if layout.pictures and "image" in folded(names) else None
    return Columns(source=named[0] + 1, target=named[1] + 1, image=image)


def _of_two_columns(
    names: list[str], both: tuple[int, int], layout: FileLayout, has_names: bool
) -> tuple[int, int] | None:
    """The source is the first, unless the header names one language, or any other than ours."""
    sources, targets = places_naming(names, layout.source, layout.target)
    others = (name for place, name in enumerate(names) if place not in sources + targets)
    if len(sources + targets) > 1 or any(map(names_a_language, others)):
        return None
    if sources == [both[1]] or targets == [both[0]]:
        return both[1], both[0]
    return None if has_names and not sources + targets else both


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


def _place(column: Column, names: list[str], width: int, path: Path) -> int:
    if isinstance(column, int):
        if column > width:
            raise InputError(f"{path} has no column {column}, only {width}. Check `columns`.")
        return column - 1
    if column.casefold() not in folded(names):
        raise InputError(f"{path}, its header: {unknown('column', column, names)}")
    if folded(names).count(column.casefold()) > 1:
        raise InputError(f"{path} has two columns named '{column}'. Give `columns` by place.")
    return folded(names).index(column.casefold())


def folded(cells: list[str]) -> list[str]:
    """The cells in one case, to compare them."""
    return [cell.casefold() for cell in cells]
