"""Settles which column of a corpus file is which."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from groundmt.corpus.formats.header import FileLayout, Heading, folded
from groundmt.corpus.formats.names import names_a_language, places_naming, places_of_languages
from groundmt.corpus.settings import Column, Columns
from groundmt.corpus.text.languages import language_of
from groundmt.runtime import InputError, log
from groundmt.settings.base import unknown

_SHARE_OF_REMARKS = 0.25
_VISUAL_GENOME_WIDTH = 7
_NUMBER = re.compile(r"-?[\d.]+")


class Places(NamedTuple):
    """The indices of the columns that are used, from 0."""

    texts: list[int]
    """The source, its translation, and any further references."""
    image: int | None
    box: list[int]


def find_places(heading: Heading, layout: FileLayout, path: Path, has_names: bool) -> Places:
    """The columns that the config gives, or else those that the file makes evident."""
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
    is_visual_genome = _VISUAL_GENOME_WIDTH in (width, len(filled)) and 2 * boxes >= len(sample)
    if is_visual_genome and named in (None, (5, 6), (6, 5)):
        # Visual Genome's English column comes first, whichever the direction of translation.
        source, target = named or ((6, 5) if language_of(layout.target).code == "en" else (5, 6))
        return Columns(image=1, box=(2, 3, 4, 5), source=source + 1, target=target + 1)

    if not named and (width == 2 or len(filled) == 2):
        both = (0, 1) if width == 2 else (filled[0], filled[1])
        named = _of_two_columns(names, both, layout, has_names)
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
    """Source and target of a two-column file: by the header, else in order; None if unclear."""
    sources, targets = places_naming(names, layout.source, layout.target)
    others = (name for place, name in enumerate(names) if place not in sources + targets)
    if len(sources + targets) > 1 or any(map(names_a_language, others)):
        return None
    if sources == [both[1]] or targets == [both[0]]:
        return both[1], both[0]
    return None if has_names and not sources + targets else both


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
