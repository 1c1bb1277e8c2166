"""Reads a file of one sentence a line, and refuses one that is something else."""

import re
from collections.abc import Iterator, Sized
from pathlib import Path

from groundmt.runtime import InputError
from groundmt.storage.files import stream_lines

MAX_LINE_WORDS = 2000
MAX_LINE_CHARACTERS = 50_000

# How XML starts, and the SGML of WMT, NIST and IWSLT. A sentence may well start with "<b>".
_DOCUMENT = re.compile(
    r"<(\?xml|!doctype|(mteval|(src|ref|tst)set|dataset|corpus|doc|seg|url|tmx|xliff)[ >])",
    re.IGNORECASE,
)
_ROOT = re.compile(r"<(\w{2,})(?: [^<>]*)?>")
_IS_XML = (
    "this is XML or SGML, and not plain text. Save its sentences alone, one on each line. A TMX "
    "file can be a corpus's `file`, if it is named .tmx."
)
_JSON = re.compile(r'\[? *\{ *"[^"]+" *:.*\}[],]?')


def stream_sentences(path: Path) -> Iterator[str]:
    """The lines of a file, each within the limits of a sentence."""
    first = last = ""
    for number, line in enumerate(stream_lines(path), 1):
        if line and not first:
            require_plain_text(line, path, number)
        require_sentence(line, line.split(), path, number)
        first, last = first or line, line or last
        yield line
    if (root := _ROOT.fullmatch(first)) and last == f"</{root[1]}>":
        raise InputError(f"{path}: {_IS_XML}")


def read_sentences(path: Path) -> list[str]:
    """All lines of a file as a list, checked as in `stream_sentences`."""
    return list(stream_sentences(path))


def require_plain_text(first_line: str, path: Path, number: int) -> None:
    """Refuse a file whose first line shows that it is a structured document."""
    if _DOCUMENT.match(first_line):
        raise InputError(f"{path}, line {number}: {_IS_XML}")
    if _JSON.fullmatch(first_line[:MAX_LINE_CHARACTERS]):
        raise InputError(
            f"{path}, line {number}: this is JSON, and not plain text. Save its sentences alone, "
            "one on each line. JSON Lines can be a corpus's `file`, if it is named .jsonl."
        )


def require_sentence(line: str, words: Sized, name: object, number: int) -> None:
    """Refuse a line that is too long to be a sentence."""
    if len(line) > MAX_LINE_CHARACTERS or len(words) > MAX_LINE_WORDS:
        raise InputError(
            f"{name}, line {number}: the limit is {MAX_LINE_WORDS} words and "
            f"{MAX_LINE_CHARACTERS} characters. Put one sentence on each line."
        )
