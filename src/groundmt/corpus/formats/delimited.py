"""CSV and TSV files."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import regex

from groundmt.corpus.formats.base import CorpusFormat, Row, usual_width
from groundmt.corpus.sentence_files import require_plain_text
from groundmt.runtime import InputError
from groundmt.storage.files import stream_lines

_QUOTED_CELL = regex.compile(r'(?<![^\t\n])"(?:[^"]++|"")*+"(?![^\t\n])')


class Csv(CorpusFormat):
    """Cells separated by commas, or by semicolons as in locales with a decimal comma."""

    suffixes = (".csv",)

    def rows(self, path: Path) -> list[Row]:
        """Read the file with the one delimiter that makes it a table."""
        lines, readings, problems = _lines(path), {}, {}
        if lines and re.fullmatch(r"sep=[,;\t]\n", lines[0]):  # A hint for Excel.
            lines[0] = "\n"
        for delimiter in ",;\t":
            try:
                readings[delimiter] = list(_split(lines, delimiter, path, quoted=True))
            except InputError as error:
                problems[delimiter] = error
        fits = {delimiter: _fit(rows) for delimiter, rows in readings.items()}
        best = [delimiter for delimiter in fits if fits[delimiter] == max(fits.values())]
        # If the true delimiter failed, a few commas in the text must not pass for a table.
        if problems and (not best or 2 * fits[best[0]] <= len(readings[best[0]])):
            raise problems[max(problems, key="".join(lines[:20]).count)]
        if len(best) > 1 and fits[best[0]]:
            raise InputError(
                f"{path} could have commas or semicolons between columns. Save it as TSV."
            )
        return readings[best[0]]


class Tsv(CorpusFormat):
    """Cells between tabs. A quotation mark is text, unless a spreadsheet has plainly added it."""

    suffixes = (".tsv",)

    def rows(self, path: Path) -> list[Row]:
        lines = _lines(path)
        plain, text = list(_split(lines, "\t", path, quoted=False)), "".join(lines)
        quoted_cells, rest = _QUOTED_CELL.findall(text), _QUOTED_CELL.sub("", text)
        if not quoted_cells or '"' in rest:
            return plain
        quoted = list(_split(lines, "\t", path, quoted=True))
        if any("\n" in cell or "\t" in cell for cell in quoted_cells):
            return quoted if len(quoted) - _fit(quoted) < len(plain) - _fit(plain) else plain
        has_doubled_quotes = any('""' in cell[1:-1] for cell in quoted_cells)
        quotes_all_text = not any(map(str.isalpha, rest))
        quotes_for_commas = "," not in rest and all("," in cell for cell in quoted_cells)
        return quoted if has_doubled_quotes or quotes_all_text or quotes_for_commas else plain


def _lines(path: Path) -> list[str]:
    lines = list(stream_lines(path, strip=False))
    require_plain_text("".join(lines[:1]).strip(), path, 1)
    return [line.replace("\r", " ").removesuffix("\n").rstrip(" ") + "\n" for line in lines]


def _split(lines: list[str], delimiter: str, path: Path, quoted: bool) -> Iterator[Row]:
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            if any(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: {error}. Check its quotes and its length."
        ) from None


def _fit(rows: list[Row]) -> int:
    """How many rows have the usual width."""
    width = usual_width(rows)
    return sum(len(row.cells) == width for row in rows)
