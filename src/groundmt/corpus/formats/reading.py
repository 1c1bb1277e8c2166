"""Turns the rows of a corpus file into sentence pairs, whatever its format."""

from pathlib import Path
from typing import NamedTuple

from groundmt.corpus.formats import FORMATS, format_of
from groundmt.corpus.formats.base import NOT_TEXT, Row, usual_width
from groundmt.corpus.formats.columns import Places, find_places
from groundmt.corpus.formats.header import FileLayout, find_heading, folded
from groundmt.corpus.pictures.files import cropped_name
from groundmt.corpus.sentence_files import require_sentence
from groundmt.runtime import InputError, first_few
from groundmt.storage.files import normalized

_FEW_FAULTS, _SMALL_SHARE = 1000, 0.05
_FAULTS_SHOWN = 50


class CorpusRow(NamedTuple):
    """One sentence with its translations, and the name of its picture or ""."""

    texts: list[str]
    """The source, its translation, and any further references."""
    image: str


class CorpusFile(NamedTuple):
    """A file's sentence pairs, with notes for the user."""

    rows: list[CorpusRow]
    notes: list[str]
    """Messages about the rows that were left out."""


def read_corpus_file(path: Path, layout: FileLayout) -> CorpusFile:
    """Read a corpus from one file, and refuse one whose header or columns are unclear."""
    form = format_of(path)
    rows = [row._replace(cells=list(map(normalized, row.cells))) for row in form.rows(path)]
    rows = [row for row in rows if any(row.cells) or row.fault]
    _require_columns(rows, path)
    heading = find_heading(rows, layout, path, form.has_names)
    places = find_places(heading, layout, path, form.has_names)
    names = _without_empty_end(folded(heading.names))
    widths = len(names) if len(names) > 1 else heading.width, heading.width
    found, faults, skipped = [], [], [row.line for row in heading.titles]
    for row in heading.body:
        cells = _without_empty_end(folded(row.cells)) if names else []
        if names and sorted(cells) == sorted(names):
            if cells != names:
                raise InputError(
                    f"{path}, {form.line_name} {row.line}: a second header has the columns in "
                    "another order. Give all rows the same order."
                )
            skipped.append(row.line)
            continue
        try:
            found.append(_corpus_row(row, places, widths, path))
        except ValueError as error:
            faults.append(f"{form.line_name} {row.line}: {error}")
    notes = []
    if skipped:
        notes.append(
            f"Skipped titles or repeated headers in {path}: {form.line_name} {first_few(skipped)}"
        )
    if faults:
        _require_few(faults, len(heading.body), path, layout)
        notes.append("\n  ".join([f"Dropped {len(faults):,} malformed rows of {path}:", *faults]))
    return CorpusFile(found, notes)


def _require_columns(rows: list[Row], path: Path) -> None:
    if 2 * sum(len(row.cells) > 1 for row in rows) < len(rows) or not usual_width(rows):
        suffixes = ", ".join(suffix for form in FORMATS for suffix in form.suffixes)
        raise InputError(
            f"{path}, line {rows[0].line if rows else 1}: expected two columns or more. Commas or "
            f"semicolons between them need the name .csv. Save it as one of {suffixes}; any "
            "other name stands for tabs."
        )


def _corpus_row(row: Row, places: Places, widths: tuple[int, int], path: Path) -> CorpusRow:
    """Check and convert a row. `widths` are the fewest and the most cells that it may have."""
    fewest, width = widths
    cells = row.cells + [""] * (width - len(row.cells))
    if row.fault:
        raise ValueError(row.fault)
    if len(row.cells) < fewest or any(cells[width:]):
        raise ValueError(f"{len(row.cells)} columns, but the file has {width}")
    texts, edges = [cells[place] for place in places.texts], [cells[place] for place in places.box]
    image = "" if places.image is None else cells[places.image]
    if any(NOT_TEXT in cell for cell in (*texts, image)):
        raise ValueError("a cell holds something other than text")
    for text in texts:
        require_sentence(text, text.split(), path, row.line)
    if any(edges):
        cropped = cropped_name(image, edges)
        image = image and cropped
    return CorpusRow(texts, image)


def _require_few(faults: list[str], total: int, path: Path, layout: FileLayout) -> None:
    """Allow a few malformed rows in a training set only. Dropping any would change a test score."""
    if not layout.is_training:
        advice = "Mend them, since a val or test set loses none."
    elif len(faults) > min(_FEW_FAULTS, _SMALL_SHARE * total):
        advice = "That is too many to drop. Mend them, or check `columns` and `header`."
    else:
        return
    count = f"{len(faults):,} of its {total:,} rows are malformed."
    raise InputError(
        "\n".join([*(f"{path}, {fault}" for fault in faults[:_FAULTS_SHOWN]), f"{count} {advice}"])
    )


def _without_empty_end(cells: list[str]) -> list[str]:
    return "\t".join(cells).rstrip("\t").split("\t") if cells else []
