"""Counts a text's n-grams, in a database that spills to disk.

An n-gram's words are numbered from its end: a trigram has the columns w3, w2 and w1. So an n-gram
and its suffixes share their column names.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from groundmt.btg.database import Database
from groundmt.corpus.encoding import BEGIN, Ragged

_SENTENCES_AT_ONCE = 20_000
_PADDING = -1
"""The word id that fills the positions before <s>."""

_COUNT_LONGEST = """
CREATE TABLE padded{n} AS
SELECT {words}, count(*) AS count, count(*) AS adjusted FROM windows GROUP BY ALL
"""

# Thanks to the padding, every n-gram is the end of a longer one.
_COUNT_SHORTER = """
CREATE TABLE padded{n} AS
SELECT {words}, sum(count)::BIGINT AS count,
    if(w{n} = {begin}, sum(count), count(*))::BIGINT AS adjusted
FROM padded{longer} GROUP BY {words}
"""

_UNPADDED = "CREATE VIEW ngrams{n} AS FROM padded{n} WHERE w{n} != {padding}"


def word_columns(first: int, last: int = 1) -> str:
    """The columns of a run of words, as they come in the text: "w3, w2, w1"."""
    return ", ".join(f"w{place}" for place in range(first, last - 1, -1))


def count_ngrams(database: Database, text: Ragged, order: int) -> None:
    """Fill `ngrams1`, `ngrams2` and so on, with <s> and </s> around each sentence.

    Each n-gram has a raw `count` and Kneser-Ney's `adjusted` count. Below the top order, that is
    the number of distinct words that precede the n-gram, unless it starts with <s>.
    """
    schema = pa.schema((f"w{place}", pa.int32()) for place in range(1, order + 1))
    database.register("windows", pa.RecordBatchReader.from_batches(schema, _windows(text, schema)))
    for n in range(order, 0, -1):
        count = _COUNT_LONGEST if n == order else _COUNT_SHORTER
        database.execute(count.format(n=n, longer=n + 1, words=word_columns(n), begin=BEGIN))
        database.execute(_UNPADDED.format(n=n, padding=_PADDING))


def _windows(text: Ragged, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """A row for each word of the text, with the words before it."""
    for first in range(0, len(text.offsets) - 1, _SENTENCES_AT_ONCE):
        part = text.rows(first, first + _SENTENCES_AT_ONCE).with_boundaries()
        columns = [part.values]
        while len(columns) < len(schema):
            columns.append(np.roll(columns[-1], 1))
            columns[-1][part.offsets[:-1]] = _PADDING
        yield pa.record_batch(columns, schema)
