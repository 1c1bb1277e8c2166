"""The stage that gives every training pair its links."""

from pathlib import Path

from groundmt.alignment.aligner import align
from groundmt.alignment.pharaoh import parse_links
from groundmt.alignment.symmetrize import Link
from groundmt.artifacts import LINKS, Links, Pair
from groundmt.corpus.text import line_of, read_pairs
from groundmt.files import read_lines, require_equal_lengths
from groundmt.progress import log
from groundmt.settings.stages import AlignmentSettings


def align_corpus(pairs: Path, links: Path, settings: AlignmentSettings) -> None:
    rows = read_pairs(pairs)
    found = align([row.source for row in rows], [row.target for row in rows], settings)
    _write(links, rows, found, settings=settings)


def import_links(pairs: Path, text: Path, given: Path, links: Path) -> None:
    """`given` has a line for each line of the training `text`, dropped pairs included."""
    rows, lines = read_pairs(pairs), read_lines(given)
    require_equal_lengths({text: read_lines(text), given: lines})
    found = [
        parse_links(lines[line - 1], len(row.source), len(row.target), f"{given}, line {line}")
        for row, line in zip(rows, map(line_of, rows), strict=True)
    ]
    _write(links, rows, found, given=given)


def _write(path: Path, pairs: list[Pair], found: list[list[Link]], **about: object) -> None:
    log.info("%d links in %d pairs", sum(map(len, found)), len(pairs))
    rows = (
        Links(pair.id, [i for i, _ in links], [j for _, j in links])
        for pair, links in zip(pairs, found, strict=True)
    )
    LINKS.write(path, rows, **about)
