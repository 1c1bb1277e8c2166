"""The stage that finds the phrase pairs and reordering examples in one shard of the corpus."""

from pathlib import Path

import pyarrow.compute as pc

from groundmt.btg.training.blocks import AlignedCorpus, corpus_blocks, linked_pairs
from groundmt.btg.training.lexicon import Lexicon
from groundmt.btg.training.reordering_examples import find_reordering_examples
from groundmt.corpus.pairs import line_of
from groundmt.runtime import tracked
from groundmt.storage.artifact import ColumnData
from groundmt.storage.schemas.phrase_based import OCCURRENCES, REORDERING_EXAMPLES, PhraseOccurrence

_PAIRS_AT_ONCE = 5000


def extract_shard(
    pairs: Path,
    links: Path,
    lexicon: Path,
    occurrences: Path,
    examples: Path,
    shard: int,
    shards: int,
    boundaries: bool,
    max_words: int,
) -> None:
    """Write every phrase pair and every reordering example of one shard."""
    table, word_pairs = linked_pairs(pairs, links), Lexicon(lexicon)
    table = table[len(table) * shard // shards : len(table) * (shard + 1) // shards]
    with (
        OCCURRENCES.writing(occurrences, tagged=boundaries, max_words=max_words) as add_occurrences,
        REORDERING_EXAMPLES.writing(examples, tagged=boundaries) as add_examples,
    ):
        for start in tracked(range(0, len(table), _PAIRS_AT_ONCE), "Extracting"):
            part = table.slice(start, _PAIRS_AT_ONCE)
            corpus = AlignedCorpus.of(part, word_pairs.words, boundaries)
            add_occurrences(_find_occurrences(corpus, word_pairs, max_words))
            lines = [line_of(id) for id in part["id"].to_pylist()]
            add_examples(find_reordering_examples(corpus, lines))


def _find_occurrences(corpus: AlignedCorpus, lexicon: Lexicon, max_words: int) -> ColumnData:
    blocks = corpus_blocks(corpus.source, corpus.target, max_words)
    phrases = (
        corpus.source.text.slices(*blocks[:, :2].T).as_column(corpus.source_words.spellings()),
        corpus.target.text.slices(*blocks[:, 2:].T).as_column(corpus.target_words.spellings()),
    )
    texts = (pc.binary_join(words, " ") for words in phrases)
    columns = *texts, *lexicon.log_weights(corpus, blocks)
    return dict(zip(PhraseOccurrence._fields, columns, strict=True))
