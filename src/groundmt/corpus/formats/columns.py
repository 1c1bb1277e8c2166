"""Finds the header and the columns of a corpus file, whatever its format."""

from pathlib import Path
from statistics import median
from typing import NamedTuple

from groundmt.corpus.formats import format_of
from groundmt.corpus.formats.base import Row
from groundmt.corpus.pictures.files import cropped_name
from groundmt.corpus.settings import Column, Columns
from groundmt.corpus.text.tokens import require_sentence
from groundmt.runtime import InputError
from groundmt.settings.base import Settings, unknown

_VISUAL_GENOME = Columns(image=1, box=(2, 3, 4, 5), source=6, target=7)


class FileLayout(Settings):
    """What the config says of the file."""

    source: str
    target: str
    columns: Columns | None = None
    header: bool | None = None
    pictures: bool = False


class CorpusRow(NamedTuple):
    """One sentence with its translations, and the name of its picture or ""."""

    texts: list[str]
    """The source, its translation, and any further references."""
    image: str


def read_corpus_file(path: Path, layout: FileLayout) -> list[CorpusRow]:
    """Read a corpus from one file, and refuse one whose header or columns are unclear."""
    rows = format_of(path).rows(path)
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
    for line, cells in rows[1:] if has_header else rows:
        source, target, *others = (cells[places[column]] for column in texts)
        for text in (source, target, *others):
            require_sentence(text, text.split(), path, line)
        image = cells[places[columns.image]] if columns.image else ""
        edges = [cells[places[column]] for column in box]
        if any(edges):
            image = cropped_name(image, edges, f"{path}, line {line}")
        # An empty reference would count as a translation of no words.
        examples.append(CorpusRow([source, target, *(other or target for other in others)], image))
    return examples


def _evident_columns(path: Path, names: list[str], layout: FileLayout) -> Columns:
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


def _refuse_likely_header(path: Path, rows: list[Row], places: list[int]) -> None:
    """Refuse a first row that may or may not be a header.

    Two single words above sentences may be "English" and "German", or "Hello" and "Hallo".
    """
    first, *others = (max(len(row.cells[place].split()) for place in places) for row in rows)
    is_partly_empty = not all(rows[0].cells[place] for place in places)
    if is_partly_empty or (first == 1 and others and median(others) > 1):
        raise InputError(
            f"{path}, line {rows[0].line} may be a header or a title. Remove a title, "
            "or set `header: true` or `header: false`."
        )
