"""Reading users' text files, and writing our own so that none is ever seen half-written."""

import glob
import gzip
import hashlib
import io
import os
import shutil
import sys
import unicodedata
import uuid
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from select import select
from typing import Any

from groundmt.runtime import InputError
from groundmt.runtime.folder_lock import stop_if_superseded

MAX_LINE_BYTES = 2**24
"""A line of bottom-up features with a hundred boxes takes a sixteenth of this."""
MAX_EXPANSION, _HARMLESS_BYTES = 100, 2**24
_BATCH_BYTES = 2**22
_PATIENCE_SECONDS = 0.01
_SIGNATURES = {
    (b"\xff\xfe", b"\xfe\xff"): 'UTF-16, or "Unicode text"',
    (b"\x1f\x8b",): "gzipped, but not named .gz",
    (b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"): "packed, but not with gzip",
    (b"PK\x03\x04",): "a zip archive, or an Office document",
    (b"\xd0\xcf\x11\xe0",): "an old Office document",
    (b"PAR1",): "a Parquet file",
    (b"%PDF",): "a PDF document",
}
"""For the message about a file that is not text: how some files start, and what they are."""


def decode_lines(stream: Iterable[bytes], name: object, first_line: int = 1) -> Iterator[str]:
    """Decode lines as UTF-8, within the limit of length. Only LF ends a line."""
    start = b""
    for number, line in enumerate(stream, first_line):
        start = start or line[:8]
        if len(line) > MAX_LINE_BYTES:
            raise InputError(
                f"{name}, line {number}: over the limit of {MAX_LINE_BYTES // 2**20} MB. "
                "End each line with LF or CRLF."
            )
        try:
            text = line.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = None
        # UTF-16 without a BOM is valid UTF-8, but for its NULs.
        if text is None or "\0" in text:
            raise InputError(
                f"{name}, line {number}: not UTF-8 text{_what_it_is(start)}. "
                "Save the file as UTF-8 plain text."
            )
        if number == 1 and not text.endswith("\n") and "\r" in text.strip():
            raise InputError(
                f"{name} has old Mac line ends, so it is all one line. End each line with LF or "
                "CRLF, not CR alone."
            )
        yield text


def _what_it_is(start: bytes) -> str:
    kinds = [kind for signatures, kind in _SIGNATURES.items() if start.startswith(signatures)]
    if start.count(0) == len(start) // 2:
        kinds.append("probably UTF-16")
    return f" (it is {kinds[0]})" if kinds else ""


def arriving_lines(descriptor: int) -> Iterator[tuple[list[bytes], bool]]:
    """The lines of a pipe or file: as many as there are before it has to wait, and whether they
    are the last.
    """
    unread = bytearray()
    while block := os.read(descriptor, _BATCH_BYTES):
        unread += block
        if len(unread) >= _BATCH_BYTES or not select([descriptor], [], [], _PATIENCE_SECONDS)[0]:
            end = len(unread) if len(unread) > 2 * MAX_LINE_BYTES else unread.rfind(b"\n") + 1
            yield io.BytesIO(unread[:end]).readlines(), False
            del unread[:end]
    yield io.BytesIO(unread).readlines(), True


def stream_lines(path: Path, strip: bool = True) -> Iterator[str]:
    """The lines of a text file, which is compressed if its name ends in .gz."""
    with opened(path) as stream:
        lines = decode_lines(iter(partial(stream.readline, MAX_LINE_BYTES + 1), b""), path)
        yield from map(str.strip, lines) if strip else lines


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedIOBase]:
    """The bytes of a user's file, unpacked if its name ends in .gz."""
    try:
        with _opened_gzip(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {reason}.") from error


def _opened_gzip(path: Path) -> gzip.GzipFile:
    """Open a compressed file, after a quick pass that refuses one that unpacks too far."""
    with path.open("rb") as packed, gzip.open(packed) as stream:
        while stream.read(_BATCH_BYTES):
            require_modest_expansion(path, packed.tell(), stream.tell())
    return gzip.open(path)


def require_modest_expansion(path: Path, packed: int, unpacked: int) -> None:
    """Refuse a compressed file whose bytes would fill the memory."""
    if unpacked > _HARMLESS_BYTES + MAX_EXPANSION * packed:
        raise InputError(
            f"{path} unpacks to over {MAX_EXPANSION} times its size, which is the limit. "
            "If you trust it, unpack it yourself."
        )


def read_lines(path: Path) -> list[str]:
    """The lines of a text file, without the white space around them."""
    return list(stream_lines(path))


def files_under(path: str) -> list[str]:
    """A folder's files at any depth, or else the path itself."""
    if not Path(path).is_dir():
        return [path]
    found = (f"{folder}/{name}" for folder, _, names in os.walk(path) for name in names)
    return sorted(file for file in found if not file.endswith("/.snakemake_timestamp"))


def digest_of_file(file: str | Path) -> str:
    """The SHA-256 of a file's bytes."""
    with Path(file).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def walk_user_folder(top: str | Path) -> Iterator[tuple[str, list[str]]]:
    """Each folder from `top` down, with its files' names. What a run has written is left out."""
    for folder, subfolders, names in os.walk(top):
        if ".snakemake" in subfolders:  # It is the working folder itself.
            subfolders[:] = {*subfolders} - {".snakemake", "results"}
        yield folder, names


def split_words(line: str) -> list[str]:
    """The words between white space of any kind, in NFC."""
    return unicodedata.normalize("NFC", line).split()


def normalized(line: str) -> str:
    """In NFC, with one plain space between each two words."""
    return " ".join(split_words(line))


def require_equal_lengths(files: Mapping[Any, Sized]) -> None:
    """Refuse files that should have a line for each sentence, but differ."""
    if len({len(lines) for lines in files.values()}) <= 1:
        return
    counts = "".join(f"\n  {len(lines)} lines in {path}" for path, lines in files.items())
    fewest = min(map(len, files.values()))
    longer = {path: lines for path, lines in files.items() if len(lines) > fewest}
    if all(isinstance(lines, list) and not any(lines[fewest:]) for lines in longer.values()):
        names = " and ".join(map(str, longer))
        counts += f"\nThe only difference is a blank last line, or several, in {names}. Delete it."
    raise InputError(f"These files must have one line for each sentence, but differ:{counts}")


@contextmanager
def written_atomically(path: Path) -> Iterator[Path]:
    """Yield a unique name for a new file or folder, which replaces `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    scratch.mkdir()
    try:
        yield scratch / "new"
        _flush(scratch)
        stop_if_superseded()
        if path.is_dir():
            path.rename(scratch / "old")
        (scratch / "new").replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def remove_leftovers(path: Path) -> None:
    """Delete what killed writers of `path` have left. One that still lives can then not finish."""
    for scratch in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 32}"):
        shutil.rmtree(scratch, ignore_errors=True)


def _flush(folder: Path) -> None:
    """Make sure that a folder's files are on the disk.

    A network file system reports a full disk only now, and a crash could lose unflushed data.
    """
    for file in filter(Path.is_file, folder.rglob("*")):
        with file.open("rb") as stream:
            os.fsync(stream.fileno())


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write lines as UTF-8, all or nothing."""
    with written_atomically(path) as new, new.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(f"{line}\n" for line in lines)


def print_lines(lines: Iterable[str]) -> None:
    """Print lines in UTF-8, whatever the locale, and each as soon as it is ready."""
    for line in lines:
        sys.stdout.buffer.write(f"{line}\n".encode())
        sys.stdout.buffer.flush()
