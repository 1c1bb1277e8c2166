"""JSON Lines and Parquet: records with named fields, flat or in Hugging Face's `translation`."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from groundmt.corpus.formats.base import CorpusFormat, Row, cell_text
from groundmt.runtime import InputError
from groundmt.storage.files import opened, require_modest_expansion, stream_lines

_MAX_FIELDS = 1000


class JsonLines(CorpusFormat):
    """One JSON object on each line."""

    suffixes, has_names = (".json", ".jsonl", ".ndjson"), True

    def rows(self, path: Path) -> list[Row]:
        """A row for each line, below a header of all the keys."""
        records = {n: _record(line) for n, line in enumerate(stream_lines(path), 1) if line}
        names = list({name: None for record in records.values() for name in record or ()})
        if not 0 < len(names) <= _MAX_FIELDS:
            raise InputError(
                f"{path} is not JSON Lines. Save it with one object on each line, and the same "
                'keys in each, as in {"en": "A dog", "de": "Ein Hund"}.'
            )
        rows = [
            Row(line, [], "not a JSON object")
            if record is None
            else Row(line, [cell_text(record.get(name)) for name in names])
            for line, record in records.items()
        ]
        return [Row(0, names), *rows]


class Parquet(CorpusFormat):
    """A table, as pandas and Hugging Face store it."""

    suffixes, line_name, has_names = (".parquet",), "row", True

    def rows(self, path: Path) -> list[Row]:
        try:
            with opened(path) as stream, pq.ParquetFile(stream) as file:
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                size = sum(group.total_byte_size + 8 * group.num_rows for group in groups)
                require_modest_expansion(path, path.stat().st_size, size)
                records = list(_records(file))
        except (pa.ArrowException, UnicodeDecodeError) as error:
            raise InputError(f"{path} is no whole Parquet file ({error}). Copy it again.") from None
        names = list({name: None for record in records for name in record})
        rows = ([record.get(name, "") for name in names] for record in records)
        return [Row(line, cells) for line, cells in enumerate([names, *rows])]


def _records(file: pq.ParquetFile) -> Iterator[dict[str, str]]:
    # In small batches, since a column may hold whole pictures.
    for batch in file.iter_batches(256, use_threads=False):
        for record in batch.to_pylist(maps_as_pydicts="lossy"):
            yield {name: cell_text(value) for name, value in _flat(record).items()}


def _record(line: str) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
        # A JSON escape may be a lone surrogate, which cannot be written as UTF-8.
        json.dumps(record, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return None
    return _flat(record) if isinstance(record, dict) else None


def _flat(record: Mapping[str, Any]) -> dict[str, Any]:
    """A record's fields, with those of its `translation` among them."""
    translation = record.get("translation")
    if not isinstance(translation, dict):
        return dict(record)
    return {name: record[name] for name in record if name != "translation"} | translation
