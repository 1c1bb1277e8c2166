"""Reading users' text files, and writing our own so that none is ever seen half-written."""

import gzip
import io
import os
import shutil
import unicodedata
import uuid
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import contextmanager
from pathlib import Path
from select import select
from typing import Any

from groundmt.errors import InputError

_BATCH_BYTES = 2**22
_PATIENCE_SECONDS = 0.01


def decode_lines(stream: Iterable[bytes], name: object, first_line: int = 1) -> Iterator[str]:
    """UTF-8 lines, without edge spaces. Only LF ends a line, so they are split as bytes."""
    for number, line in enumerate(stream, first_line):
        try:
            text = line.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = None
        # UTF-16 without a BOM is valid UTF-8, but for its NULs.
        if text is None or "\0" in text:
            raise InputError(f"{name}, line {number}: not UTF-8 text. Save the file as UTF-8.")
        yield text.strip()


def arriving_lines(descriptor: int) -> Iterator[list[bytes]]:
    """The lines of a pipe or file, in batches: as many as there are before it has to wait."""
    unread = bytearray()
    while block := os.read(descriptor, _BATCH_BYTES):
        unread += block
        if len(unread) >= _BATCH_BYTES or not select([descriptor], [], [], _PATIENCE_SECONDS)[0]:
            end = unread.rfind(b"\n") + 1
            yield io.BytesIO(unread[:end]).readlines()
            del unread[:end]
    yield io.BytesIO(unread).readlines()


def stream_lines(path: Path) -> Iterator[str]:
    """The lines of a text file, which is compressed if its name ends in .gz."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            yield from decode_lines(stream, path)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {reason}.") from error


def read_lines(path: Path) -> list[str]:
    return list(stream_lines(path))


def split_words(line: str) -> list[str]:
    """The words between white space of any kind, in NFC."""
    return unicodedata.normalize("NFC", line).split()


def require_equal_lengths(files: Mapping[Any, Sized]) -> None:
    if len({len(lines) for lines in files.values()}) > 1:
        counts = "".join(f"\n  {len(lines)} lines in {path}" for path, lines in files.items())
        raise InputError(f"These files must have one line for each sentence, but differ:{counts}")


@contextmanager
def written_atomically(path: Path) -> Iterator[Path]:
    """Yield a unique name for a new file or folder, which replaces `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    scratch.mkdir()
    try:
        yield scratch / "new"
        if path.is_dir():
            path.rename(scratch / "old")
        (scratch / "new").replace(path)
    finally:
        shutil.rmtree(scratch)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with written_atomically(path) as new, new.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(f"{line}\n" for line in lines)
