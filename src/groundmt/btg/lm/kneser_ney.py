"""Estimates an interpolated modified Kneser-Ney language model, equal to that of KenLM's lmplz.

It works up from single words. The n-grams stay in the database of `btg.lm.counting`.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from groundmt.btg.database import ROWS_AT_ONCE, Database, scratch_database
from groundmt.btg.lm.counting import count_ngrams, word_columns
from groundmt.btg.settings import LanguageModelSettings
from groundmt.btg.smoothing import discounts
from groundmt.corpus.encoding import BEGIN, UNKNOWN, Ragged, Vocabulary
from groundmt.corpus.pairs import encoded_side, languages_of
from groundmt.corpus.sentence_files import stream_sentences
from groundmt.corpus.text.processor import TextProcessor
from groundmt.runtime import log
from groundmt.storage.artifact import ColumnData, columns_of
from groundmt.storage.schemas.phrase_based import NGRAMS

_LEAST_MEGABYTES, _WORDS_PER_MEGABYTE = 500, 100_000
_SHORTEST_PRUNED = 3

# <s> and <unk> never follow a context, but the model must list both.
_RESERVED_WORDS = f"""
UPDATE padded1 SET adjusted = 0 WHERE w1 = {BEGIN};
INSERT INTO padded1 VALUES ({UNKNOWN}, 1, 0)
"""

_COUNT_COUNTS = "SELECT least(adjusted, 5), count(*) FROM ngrams{n} GROUP BY ALL"

_DISCOUNT = """
CREATE OR REPLACE VIEW discounted AS
SELECT *, count > {pruned_count} AS kept,
    if(kept, getvariable('discounts')[1 + least(adjusted, 3)], adjusted) AS taken
FROM ngrams{n}
"""

# The discounted mass is shared evenly among all words but <s>, which is only ever a context.
_INTERPOLATE_WORDS = f"""
CREATE TABLE estimates1 AS
SELECT w1, if(w1 = {BEGIN}, 1, (adjusted - taken + share) / total) AS probability
FROM discounted,
    (SELECT sum(taken) / (count(*) - 1) AS share, sum(adjusted) AS total FROM discounted)
"""

# A context's discounted mass is shared out according to the next lower order.
_INTERPOLATE = """
CREATE OR REPLACE TABLE contexts AS
SELECT {context}, sum(adjusted)::BIGINT AS total, sum(taken) / total AS backoff
FROM discounted GROUP BY {context} HAVING bool_or(kept);

CREATE TABLE estimates{n} AS
SELECT {words}, (adjusted - taken) / total + backoff * shorter.probability AS probability
FROM discounted JOIN contexts USING ({context}) JOIN estimates{shorter} shorter USING ({ending})
WHERE kept
"""

# The next order's contexts are these n-grams, with their columns renamed.
_ENTRIES = """
SELECT [{words}] AS words, log10(probability)::FLOAT AS log10_probability,
    log10(coalesce(backoff, 1))::FLOAT AS log10_backoff
FROM estimates{n} LEFT JOIN contexts AS c({words}) USING ({words})
ORDER BY {words}
"""

_NO_CONTEXTS = (
    "CREATE OR REPLACE TABLE contexts AS SELECT {words}, 1 AS backoff FROM ngrams{n} LIMIT 0"
)


def estimate(
    text: Ragged, vocabulary: Vocabulary, order: int, prune: bool = False, quiet: bool = False
) -> Iterator[ColumnData]:
    """Estimate the model, and yield it as parts of an `NGRAMS` artifact, shorter n-grams first.

    `prune` leaves out the n-grams of three words or more that occur once, as lmplz's
    `--prune 0 0 1` does. With `quiet`, fixed discounts get no warning.
    """
    order = min(order, int(text.lengths().max()) + 2)
    megabytes = max(_LEAST_MEGABYTES, len(text.values) // _WORDS_PER_MEGABYTE)
    with scratch_database(megabytes) as database:
        count_ngrams(database, text, order)
        database.execute(_RESERVED_WORDS)
        _discount(database, 1, prune, quiet)
        database.execute(_INTERPOLATE_WORDS)
        for n in range(2, order + 1):
            _discount(database, n, prune, quiet)
            parts = {"context": word_columns(n, 2), "ending": word_columns(n - 1)}
            database.execute(
                _INTERPOLATE.format(n=n, shorter=n - 1, words=word_columns(n), **parts)
            )
            yield from _entries(database, n - 1, vocabulary)
        database.execute(_NO_CONTEXTS.format(n=order, words=word_columns(order)))
        yield from _entries(database, order, vocabulary)


def _discount(database: Database, n: int, prune: bool, quiet: bool) -> None:
    """Make the view `discounted`: the n-grams, with what is `taken` from each one's count."""
    found = dict(database.execute(_COUNT_COUNTS.format(n=n)).fetchall())
    seen = np.array([found.get(count, 0) for count in range(5)])
    taken = discounts(seen, None if quiet else "some n-grams")
    database.execute("SET VARIABLE discounts = ?", [taken.tolist()])
    database.execute(_DISCOUNT.format(n=n, pruned_count=int(prune and n >= _SHORTEST_PRUNED)))


def _entries(database: Database, n: int, vocabulary: Vocabulary) -> Iterator[ColumnData]:
    """The finished n-grams of one length, with the backoffs of the next length's contexts."""
    entries, kept = database.sql(_ENTRIES.format(n=n, words=word_columns(n))), 0
    for batch in entries.to_arrow_reader(ROWS_AT_ONCE):
        words = Ragged.of_column(batch["words"]).as_column(vocabulary.spellings())
        kept += len(batch)
        yield {**columns_of(batch), "words": words}
    log.info("%d-grams: %d", n, kept)


def target_text(pairs: Path, monolingual: list[Path] | None) -> tuple[Ragged, Vocabulary]:
    """The training targets and any further text, as word ids."""
    vocabulary, processor = Vocabulary(), TextProcessor.of(languages_of(pairs), "target")
    texts = [encoded_side(pairs, "target", vocabulary)]
    for path in monolingual or ():
        sentences = processor.read(stream_sentences(path), path)
        texts.append(vocabulary.encode(filter(None, sentences)))
    return Ragged.joined(texts), vocabulary


def estimate_language_model(
    pairs: Path,
    ngrams: Path,
    settings: LanguageModelSettings,
    monolingual: list[Path] | None = None,
) -> None:
    """Estimate the model from the training targets and any further text."""
    text, vocabulary = target_text(pairs, monolingual)
    parts = estimate(text, vocabulary, settings.order, settings.prunes(len(text.values)))
    NGRAMS.write_parts(ngrams, parts, settings=settings)
