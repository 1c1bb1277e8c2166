"""Stages that give every training pair its links, and write them out for other tools."""

from pathlib import Path

from groundmt.alignment.aligner import align
from groundmt.alignment.pharaoh import format_links, parse_links
from groundmt.alignment.settings import AlignmentSettings
from groundmt.corpus.encoding import Vocabulary
from groundmt.corpus.pairs import encoded_side, line_of
from groundmt.runtime import log
from groundmt.storage.files import read_lines, require_equal_lengths, write_lines
from groundmt.storage.schemas.phrase_based import LINKS, Links
from groundmt.storage.schemas.text import PAIRS


def align_corpus(pairs: Path, links: Path, settings: AlignmentSettings, threads: int = 1) -> None:
    """Align the training pairs with our own aligner."""
    source, target = (encoded_side(pairs, side, Vocabulary()) for side in ("source", "target"))
    rows, columns = align(source, target, settings, threads)
    ids = PAIRS.table(pairs, ["id"])["id"]
    log.info("%d links in %d pairs", len(rows.values), len(ids))
    found = {"id": ids, "source": rows.as_column(), "target": columns.as_column()}
    LINKS.write_columns(links, found, settings=settings)


def import_links(pairs: Path, text: Path, given: Path, links: Path) -> None:
    """Import the user's links: a line in `given` for each line of `text`, even a dropped one."""
    lines = read_lines(given)
    require_equal_lengths({text: read_lines(text), given: lines})
    rows = []
    for pair in PAIRS.read(pairs):
        line = line_of(pair.id)
        sizes = len(pair.source), len(pair.target)
        found = parse_links(lines[line - 1], *sizes, f"{given}, line {line}")
        rows.append(Links(pair.id, [i for i, _ in found], [j for _, j in found]))
    LINKS.write(links, rows, given=given)


def export_links(links: Path, text: Path, pharaoh: Path) -> None:
    """Write the links as a Pharaoh file. A dropped pair gets an empty line."""
    lines = [""] * len(read_lines(text))
    for id, sources, targets in LINKS.read(links):
        lines[line_of(id) - 1] = format_links(zip(sources, targets, strict=True))
    write_lines(pharaoh, lines)
