"""Reads a corpus from a TSV or CSV file. TSV has no quoting, so a lone quotation mark is text."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from groundmt.corpus.pictures import cropped_name
from groundmt.corpus.tokens import require_sentence
from groundmt.errors import InputError
from groundmt.files import normalized, stream_lines
from groundmt.settings.base import Settings, unknown
from groundmt.settings.corpus import Column, Columns

_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_VISUAL_GENOME = Columns(image=1, box=(2, 3, 4, 5), source=6, target=7)


class Layout(Settings):
    """What the config says of the file."""

    source: str
    target: str
    columns: Columns | None = None
    header: bool | None = None
    pictures: bool = False


class Example(NamedTuple):
    texts: list[str]
    """The source, its translation, and any further references."""
    image: str


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_delimited(path: Path, layout: Layout) -> list[Example]:
    rows = _rows(path)
    names = [cell.casefold() for cell in rows[0].cells]
    columns = layout.columns or _evident_columns(path, names, layout)
    if layout.pictures and not columns.image:
        raise InputError(f"The corpus has pictures: name their column of {path} in `columns`.")
    texts, box = (columns.source, columns.target, *columns.references), columns.box or ()
    used = *texts, *box, *filter(None, [columns.image])
    places = {column: _place(path, column, names) for column in used}
    has_header = any(isinstance(column, str) for column in used) or layout.header
    if has_header is None:
        _refuse_likely_header(path, rows, [places[column] for column in texts[:2]])
    examples = []
    for line, cells in rows[bool(has_header) :]:
        source, target, *others = (cells[places[column]] for column in texts)
        for text in (source, target, *others):
            require_sentence(text, text.split(), path, line)
        image = cells[places[columns.image]] if columns.image else ""
        edges = [cells[places[column]] for column in box]
        if any(edges):
            image = cropped_name(image, edges, f"{path}, line {line}")
        # An empty reference would count as a translation of no words.
        examples.append(Example([source, target, *(other or target for other in others)], image))
    return examples


def _rows(path: Path) -> list[_Row]:
    """Spreadsheets write commas or, where those are decimal marks, semicolons."""
    lines, is_csv = list(stream_lines(path, strip=False)), ".csv" in path.name.lower()
    if len(lines) == 1 and "\r" in lines[0].strip():
        raise InputError(f"{path} is all one line. End each row with LF or CRLF, not CR alone.")
    readings, problems = [], {}
    for delimiter in ",;\t" if is_csv else "\t":
        try:
            readings.append(_rectangle(list(_split(lines, delimiter, quoted=is_csv))))
        except ValueError as error:
            problems[delimiter] = error
    if not readings:
        likeliest = max(problems, key="".join(lines[:1]).count)
        raise InputError(f"{path}, {problems[likeliest]}")
    if len(readings) > 1:
        raise InputError(f"{path} could have commas or semicolons between columns. Save it as TSV.")
    if not is_csv and _looks_quoted([cell for row in readings[0] for cell in row.cells]):
        raise InputError(f"{path} has a spreadsheet's quoting, but TSV has none. Name it .csv.")
    return readings[0]


def _looks_quoted(cells: list[str]) -> bool:
    marked = [cell for cell in cells if '"' in cell]
    is_telling = len(marked) == len(cells) or any('""' in cell[1:-1] for cell in marked)
    return is_telling and all(map(_QUOTED.fullmatch, marked))


def _split(lines: list[str], delimiter: str, quoted: bool) -> Iterator[_Row]:
    reader = csv.reader(
        (line.replace("\r", " ").removesuffix("\n").rstrip(" ") + "\n" for line in lines),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            if any(cells := [normalized(cell) for cell in cells]):
                yield _Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line}: {error}. Check its quotes and its length.") from None


def _rectangle(rows: list[_Row]) -> list[_Row]:
    if not rows or len(rows[0].cells) < 2:
        raise ValueError(
            f"line {rows[0].line if rows else 1}: expected two columns or more. A file named .csv "
            "has commas or semicolons between them, and any other has tabs. It has no title."
        )
    for line, cells in rows:
        if len(cells) != len(rows[0].cells):
            raise ValueError(
                f"line {line}: {len(cells)} columns, but the first row has {len(rows[0].cells)}. "
                "Give every row the same columns."
            )
    return rows


def _evident_columns(path: Path, names: list[str], layout: Layout) -> Columns:
    filled = max(place for place, name in enumerate(names, 1) if name)
    for source, target in ((layout.source, layout.target), ("source", "target")):
        if layout.header is not False and {source.casefold(), target.casefold()} <= {*names}:
            return Columns(source=source, target=target, image="image" if layout.pictures else None)
    if len(names) == 2 or filled == 2:
        return Columns(source=1, target=2)
    if len(names) == 7 and all(map(str.isdecimal, names[1:5])):
        return _VISUAL_GENOME
    raise InputError(
        f"{path} has {len(names)} columns. Say which is which, by name or by place, as in "
        "`columns: {source: 2, target: 3}`."
    )


def _place(path: Path, column: Column, names: list[str]) -> int:
    if isinstance(column, int):
        if column > len(names):
            raise InputError(f"{path} has no column {column}, only {len(names)}. Check `columns`.")
        return column - 1
    if column.casefold() not in names:
        raise InputError(f"{path}, its header: {unknown('column', column, names)}")
    if names.count(column.casefold()) > 1:
        raise InputError(f"{path} has two columns named '{column}'. Give `columns` by place.")
    return names.index(column.casefold())


def _refuse_likely_header(path: Path, rows: list[_Row], places: list[int]) -> None:
    """Two single words above sentences may be "English" and "German", or "Hello" and "Hallo"."""
    first, *others = (max(len(row.cells[place].split()) for place in places) for row in rows)
    is_partly_empty = not all(rows[0].cells[place] for place in places)
    if is_partly_empty or (first == 1 and others and median(others) > 1):
        raise InputError(
            f"{path}, line {rows[0].line} may be a header or a title. Remove a title, "
            "or set `header: true` or `header: false`."
        )
