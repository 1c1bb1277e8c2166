"""How a Parquet file passes between stages: an atomic write, and a checked read.

Rows carry a sentence id ("val:12" is line 12 of the split "val") or an image name, and joins use
these, never a row's position. Tokens are escaped as `corpus.text.tokens` describes.
"""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Generic, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic_core import to_json

from groundmt.runtime import InputError
from groundmt.storage.files import written_atomically
from groundmt.storage.migrate import upgraded_metadata

_Row = TypeVar("_Row", bound=tuple[Any, ...])
ColumnData = Mapping[str, Any]
Box = list[float]
"""Left, top, right and bottom, as fractions of the picture."""

_METADATA_KEY = b"groundmt"
_ROWS_AT_ONCE = 50_000
_ARROW_TYPES = {str: pa.string(), int: pa.int32(), float: pa.float32(), bool: pa.bool_()}


@dataclass(frozen=True)
class Artifact(Generic[_Row]):
    """A kind of Parquet file, whose rows are those of one named tuple."""

    kind: str
    row: type[_Row]
    format: int = 1
    group_rows: int | None = None
    """The size of a row group, the least that can be read alone."""

    @cached_property
    def schema(self) -> pa.Schema:
        """A column for each field of the row."""
        fields = get_type_hints(self.row, include_extras=True)
        return pa.schema((name, _arrow_type(hint)) for name, hint in fields.items())

    def write(self, path: Path, rows: Iterable[_Row], **about: object) -> None:
        """Write rows. `about` holds the settings that made the file, and any figures of it."""
        self.write_parts(path, self._in_parts(iter(rows)), **about)

    def _in_parts(self, rows: Iterator[_Row]) -> Iterator[ColumnData]:
        while part := list(islice(rows, _ROWS_AT_ONCE)):
            yield dict(zip(self.schema.names, zip(*part, strict=True), strict=True))

    @contextmanager
    def draft(self, rows: Iterable[_Row]) -> Iterator[Path]:
        """Yield a temporary file of the rows, to go through them again without holding them."""
        with TemporaryDirectory() as scratch:
            self.write(Path(scratch, "draft"), rows)
            yield Path(scratch, "draft")

    def write_columns(self, path: Path, columns: ColumnData, **about: object) -> None:
        """Write whole columns, by name."""
        self.write_parts(path, [columns], **about)

    def write_parts(self, path: Path, parts: Iterable[ColumnData], **about: object) -> None:
        """Write columns that come in parts, for a file too large to hold in memory."""
        with self.writing(path, **about) as append:
            for part in parts:
                append(part)

    @contextmanager
    def writing(self, path: Path, **about: object) -> Iterator[Callable[[ColumnData], None]]:
        """Yield a function that appends a part, for a loop that has more to do than write."""
        metadata = to_json({"kind": self.kind, "format": self.format, **about})
        schema = self.schema.with_metadata({_METADATA_KEY: metadata})
        with (
            written_atomically(path) as new,
            pq.ParquetWriter(new, schema, compression="zstd", write_page_checksum=True) as writer,
        ):
            yield lambda columns: writer.write_table(
                pa.table(dict(columns), schema=schema), self.group_rows
            )

    def read(self, path: Path) -> list[_Row]:
        """All rows of a file."""
        return list(self.stream(path))

    def stream(self, path: Path) -> Iterator[_Row]:
        """All rows of a file, with only some of them in memory at a time."""
        for batch in self.batches(path):
            yield from self.rows(batch)

    def rows(self, table: pa.Table | pa.RecordBatch) -> list[_Row]:
        """The rows of an Arrow table that has this schema."""
        return [self.row(*values) for values in zip(*map(_values, table.columns), strict=True)]

    def table(self, path: Path, columns: list[str] | None = None) -> pa.Table:
        """A file, or some of its columns, as an Arrow table."""
        with self._checked(path) as file:
            return file.read(columns, use_threads=False)

    def batches(self, path: Path, rows: int = _ROWS_AT_ONCE) -> Iterator[pa.RecordBatch]:
        """A file in pieces, for one that is too large to read at once."""
        with self._checked(path) as file:
            yield from file.iter_batches(rows, use_threads=False)

    def batches_holding(self, path: Path, keys: Set[str], rows: int) -> Iterator[pa.RecordBatch]:
        """A file in pieces, less the row groups that have none of `keys` in their first column."""
        with self._checked(path) as file:
            for group in range(file.num_row_groups):
                first = file.read_row_group(group, self.schema.names[:1], use_threads=False)
                if not keys.isdisjoint(first[0].to_pylist()):
                    yield from file.iter_batches(rows, [group], use_threads=False)

    def size(self, path: Path) -> int:
        """The number of rows."""
        with self._checked(path) as file:
            return int(file.metadata.num_rows)

    def about(self, path: Path) -> dict[str, Any]:
        """What the writer noted: the kind, the format, the settings and any figures."""
        with self._checked(path) as file:
            return _about(file)

    @contextmanager
    def _checked(self, path: Path) -> Iterator[pq.ParquetFile]:
        with _opened(path) as file:
            about = _about(file)
            if about.get("kind") != self.kind:
                raise InputError(f"{path} is not a groundmt '{self.kind}' file.")
            _refuse_newer(path, about, self.format)
            columns = list(self.schema)
            if about["format"] < self.format:  # A later format adds columns that have a default.
                columns = columns[: len(file.schema_arrow)]
            if not file.schema_arrow.equals(pa.schema(columns)):
                raise pa.ArrowInvalid("its columns have changed")
            yield file


def _values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    """A column as Python objects. Equal words share one string, which saves most of the memory."""
    if column.type != pa.list_(pa.string()) or column.null_count:
        return list(column.to_pylist())
    words = pc.list_flatten(column)
    distinct = pc.unique(words)
    shared = np.array([word and sys.intern(word) for word in distinct.to_pylist()], object)
    flat = shared[pc.index_in(words, distinct).to_numpy()].tolist()
    ends = np.cumsum(pc.list_value_length(column).to_numpy()).tolist()
    return [flat[start:end] for start, end in pairwise([0, *ends])]


def _about(file: pq.ParquetFile) -> dict[str, Any]:
    stored = (file.schema_arrow.metadata or {}).get(_METADATA_KEY, "{}")
    return upgraded_metadata(dict(json.loads(stored)))


def _refuse_newer(path: Path, about: dict[str, Any], known: int) -> None:
    if about["format"] > known:
        raise InputError(f"{path} is of a newer format. Upgrade groundmt to read it.")


def _arrow_type(hint: Any) -> pa.DataType:
    """The Arrow type of a row's field. `Annotated` names one that is not the usual."""
    if get_origin(hint) is Annotated:
        return get_args(hint)[1]
    if get_origin(hint) is list:
        return pa.list_(_arrow_type(get_args(hint)[0]))
    plain, *_ = get_args(hint) or [hint]  # Any column may hold None.
    return _ARROW_TYPES[plain]


def columns_of(batch: pa.RecordBatch) -> ColumnData:
    """An Arrow batch as a part to write."""
    return dict(zip(batch.schema.names, batch.columns, strict=True))


def last_column_by_id(path: Path) -> dict[str, Any]:
    """The last column of an artifact of any kind, by its first: each pair's d or q, say."""
    with _opened(path) as file:
        if not (about := _about(file)):
            raise InputError(f"{path} is not a groundmt file.")
        _refuse_newer(path, about, Artifact.format)
        ids, *_, values = file.read(use_threads=False).columns
    return dict(zip(ids.to_pylist(), values.to_pylist(), strict=True))


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            yield file
    except (OSError, pa.ArrowException, json.JSONDecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path} is missing or damaged ({error}). Delete it and run the workflow again."
        ) from error
