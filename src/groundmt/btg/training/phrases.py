"""The stage that merges the shards' phrase pairs and scores them (Koehn et al. 2003).

DuckDB does the counting, and spills to disk whatever outgrows its share of memory.
"""

import math
from pathlib import Path

import numpy as np
import pyarrow as pa

from groundmt.btg.database import ROWS_AT_ONCE, Database, scratch_database
from groundmt.btg.settings import PhraseSettings
from groundmt.btg.smoothing import discounts, exactly_summable
from groundmt.runtime import InputError, log
from groundmt.storage.artifact import columns_of
from groundmt.storage.schemas.phrase_based import OCCURRENCES, PHRASES

_LEAST_MEGABYTES = 1200
_SHORT_SOURCE = 2
"""Pruning drops pairs seen once whose source is longer than this; shorter pairs replace them."""

_COUNT = """
CREATE TABLE pairs AS
SELECT source, target, count(*)::INTEGER AS count,
    max(source_given_target) AS lexical_source, max(target_given_source) AS lexical_target
FROM occurrences GROUP BY source, target
"""

_COUNT_COUNTS = "SELECT least(count, 5), count(*) FROM pairs GROUP BY ALL"

# The discounted mass goes to phrases by their number of partners (Foster et al. 2006).
_SCORE = """
CREATE MACRO discount(count) AS CASE count WHEN 1 THEN getvariable('discounts')[1]
    WHEN 2 THEN getvariable('discounts')[2] ELSE getvariable('discounts')[3] END;

CREATE MACRO log_probability(count, phrase_partners, given_total, given_left_over) AS
ln((count - discount(count) + given_left_over * phrase_partners / getvariable('pairs'))
    / given_total)::FLOAT;

CREATE MACRO totals(side) AS TABLE
SELECT side AS phrase, count(*) AS partners, sum(count)::BIGINT AS total,
    sum(discount(count)) AS left_over
FROM pairs GROUP BY side;

CREATE TABLE scored AS
SELECT source, target, lexical_source, lexical_target,
    log_probability(count, s.partners, t.total, t.left_over) AS p_source,
    log_probability(count, t.partners, s.total, s.left_over) AS p_target
FROM pairs JOIN totals(source) s ON s.phrase = source JOIN totals(target) t ON t.phrase = target
WHERE count > 1 OR len(string_split(source, ' ')) <= getvariable('longest_singleton');

DROP TABLE pairs
"""

_KEEP_BEST = """
SELECT string_split(source, ' ') AS source, string_split(target, ' ') AS target, scores FROM (
    SELECT source, target, [p_source, p_target, lexical_source, lexical_target] AS scores
    FROM scored
    QUALIFY $options >= row_number() OVER (
        PARTITION BY source
        ORDER BY p_source + p_target + lexical_source + lexical_target DESC, target)
    ORDER BY source, target)
"""


def build_phrase_table(occurrences: list[Path], phrases: Path, settings: PhraseSettings) -> None:
    """Count the phrase pairs, score them, and keep the best of each source phrase."""
    on_disk = sum(path.stat().st_size for path in occurrences) // 10**6
    with scratch_database(max(_LEAST_MEGABYTES, 2 * on_disk)) as database:
        batches = (batch for path in occurrences for batch in OCCURRENCES.batches(path))
        stream = pa.RecordBatchReader.from_batches(OCCURRENCES.schema, batches)
        database.register("occurrences", stream).execute(_COUNT)
        _score(database, settings)
        kept = database.sql(_KEEP_BEST, params={"options": settings.options})
        parts = map(columns_of, kept.to_arrow_reader(ROWS_AT_ONCE))
        PHRASES.write_parts(phrases, parts, settings=settings)


def _score(database: Database, settings: PhraseSettings) -> None:
    """Score the phrase pairs. Pruned pairs still count in the others' probabilities."""
    found = dict(database.execute(_COUNT_COUNTS).fetchall())
    if not found:
        raise InputError("The links allow no phrase pair. Check that the two sides are parallel.")
    pairs = sum(found.values())
    log.info("%d distinct phrase pairs", pairs)
    seen = np.array([found.get(count, 0) for count in range(5)])
    smoothed = settings.smoothing == "kneser_ney"
    pruned = pairs > settings.prune_above
    taken = exactly_summable(discounts(seen, "phrase pairs")) if smoothed else np.zeros(4)
    database.execute("SET VARIABLE discounts = ?", [taken[1:].tolist()])
    database.execute("SET VARIABLE pairs = ?", [pairs])
    database.execute("SET VARIABLE longest_singleton = ?", [_SHORT_SOURCE if pruned else math.inf])
    database.execute(_SCORE)
