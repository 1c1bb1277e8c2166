"""A temporary DuckDB database, for counts that may outgrow memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection as Database

__all__ = ["ROWS_AT_ONCE", "Database", "scratch_database"]

ROWS_AT_ONCE = 200_000


@contextmanager
def scratch_database(megabytes: int) -> Iterator[Database]:
    """Yield a database that works on one thread, and spills to disk what outgrows `megabytes`.

    DuckDB spills an aggregation in a few partitions, and fails if one of them does not fit in
    memory. So the limit must grow with the data.
    """
    with TemporaryDirectory() as scratch:
        limits = {"threads": "1", "memory_limit": f"{megabytes}MB", "temp_directory": scratch}
        with duckdb.connect(config={**limits, "preserve_insertion_order": False}) as database:
            yield database
