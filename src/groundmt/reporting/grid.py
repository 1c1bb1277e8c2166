"""A grid of text as Markdown, LaTeX or CSV. Whatever a cell holds, it stays text."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"},
    }
)
# An underscore inside a word is no markup, and names read better without a backslash there.
_MARKDOWN = re.compile(r"[\\`*\[\]<>&|~$]|(?<![^\W_])_|_(?![^\W_])")
_FORMULA = re.compile(r"(?!-[0-9]+\.[0-9]+\Z)[=+\-@\t\r]")  # Skips negative numbers.


class Grid(NamedTuple):
    """A finished table, in which every cell is text."""

    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str]
    labels: int
    """How many leading columns are names; the rest are figures."""


def _one_line(text: str) -> str:
    """A line break would end a Markdown row or list, and a blank line LaTeX's caption."""
    return " ".join(text.split())


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", _one_line(text))


def _latex(text: str) -> str:
    return _one_line(text).translate(_LATEX)


def as_markdown(grid: Grid) -> Iterator[str]:
    """The lines of a Markdown table, with its title and notes."""
    header, *rows = ([_markdown(cell) for cell in row] for row in (grid.header, *grid.rows))
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * w if i < grid.labels else "-" * (w - 1) + ":" for i, w in enumerate(widths)]
    yield f"# {_markdown(grid.title)}\n"
    for row in (header, rule, *rows):
        cells = (
            cell.ljust(widths[i]) if i < grid.labels else cell.rjust(widths[i])
            for i, cell in enumerate(row)
        )
        yield f"| {' | '.join(cells)} |"
    yield ""
    yield from (f"- {_markdown(note)}" for note in grid.notes)


def as_latex(grid: Grid) -> Iterator[str]:
    """The lines of a LaTeX table, which needs the booktabs package."""

    def line(row: list[str]) -> str:
        return " & ".join(map(_latex, row)) + r" \\"

    columns = "l" * grid.labels + "r" * (len(grid.header) - grid.labels)
    caption = _latex(" ".join([f"{grid.title}.", *grid.notes]))
    yield from (r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{{columns}}}", r"\toprule")
    yield from (line(grid.header), r"\midrule", *map(line, grid.rows), r"\bottomrule")
    yield from (r"\end{tabular}", rf"\caption{{{caption}}}", r"\end{table}")


def as_csv(grid: Grid) -> Iterator[str]:
    """The lines of a CSV file. The notes go in a last column, so that the file stays a table."""
    notes = ["Notes", _one_line(" ".join(grid.notes))] + [""] * (len(grid.rows) - 1)
    for row, note in zip((grid.header, *grid.rows), notes, strict=True):
        line = io.StringIO()
        # A leading apostrophe keeps a spreadsheet from running the cell as a formula.
        cells = (f"'{cell}" if _FORMULA.match(cell) else cell for cell in (*row, note))
        csv.writer(line, lineterminator="").writerow(cells)
        yield line.getvalue()
