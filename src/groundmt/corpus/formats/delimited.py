"""CSV and TSV files."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from groundmt.corpus.formats.base import CorpusFormat, Row
from groundmt.runtime import InputError
from groundmt.storage.files import normalized, stream_lines

_QUOTED = re.compile(r'"(?:[^"]|"")*"')


class Csv(CorpusFormat):
    """Cells between commas or, where a spreadsheet has those as decimal marks, semicolons."""

    suffixes = (".csv",)

    def rows(self, path: Path) -> list[Row]:
        """Read the file with the one delimiter that makes it a table."""
        return _read(path, ",;\t", quoted=True)


class Tsv(CorpusFormat):
    """Cells between tabs. There is no quoting, so a lone quotation mark is text."""

    def rows(self, path: Path) -> list[Row]:
        """Read the file, and refuse one that a spreadsheet has quoted."""
        rows = _read(path, "\t", quoted=False)
        if _looks_quoted([cell for row in rows for cell in row.cells]):
            raise InputError(f"{path} has a spreadsheet's quoting, but TSV has none. Name it .csv.")
        return rows


def _read(path: Path, delimiters: str, quoted: bool) -> list[Row]:
    lines = list(stream_lines(path, strip=False))
    if len(lines) == 1 and "\r" in lines[0].strip():
        raise InputError(f"{path} is all one line. End each row with LF or CRLF, not CR alone.")
    readings, problems = [], {}
    for delimiter in delimiters:
        try:
            readings.append(_rectangle(list(_split(lines, delimiter, quoted))))
        except ValueError as error:
            problems[delimiter] = error
    if not readings:
        likeliest = max(problems, key="".join(lines[:1]).count)
        raise InputError(f"{path}, {problems[likeliest]}")
    if len(readings) > 1:
        raise InputError(f"{path} could have commas or semicolons between columns. Save it as TSV.")
    return readings[0]


def _looks_quoted(cells: list[str]) -> bool:
    marked = [cell for cell in cells if '"' in cell]
    is_telling = len(marked) == len(cells) or any('""' in cell[1:-1] for cell in marked)
    return is_telling and all(map(_QUOTED.fullmatch, marked))


def _split(lines: list[str], delimiter: str, quoted: bool) -> Iterator[Row]:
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
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line}: {error}. Check its quotes and its length.") from None


def _rectangle(rows: list[Row]) -> list[Row]:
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
