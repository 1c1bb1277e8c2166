"""The stage that finds the phrase pairs and reordering examples in one shard of the corpus."""

from pathlib import Path

import pyarrow.compute as pc

from groundmt.artifacts import MEETINGS, OCCURRENCES, Columns, Occurrence
from groundmt.btg.blocks import AlignedCorpus, corpus_blocks, linked_pairs
from groundmt.btg.lexicon import Lexicon
from groundmt.btg.meetings import find_meetings
from groundmt.corpus.text import line_of
from groundmt.progress import tracked

_PAIRS_AT_ONCE = 5000


def extract_shard(
    pairs: Path,
    links: Path,
    lexicon: Path,
    occurrences: Path,
    meetings: Path,
    shard: int,
    shards: int,
    tagged: bool,
    max_words: int,
) -> None:
    table, word_pairs = linked_pairs(pairs, links), Lexicon(lexicon)
    table = table[len(table) * shard // shards : len(table) * (shard + 1) // shards]
    with (
        OCCURRENCES.writing(occurrences, tagged=tagged, max_words=max_words) as add_occurrences,
        MEETINGS.writing(meetings, tagged=tagged) as add_meetings,
    ):
        for start in tracked(range(0, len(table), _PAIRS_AT_ONCE), "Extracting"):
            part = table.slice(start, _PAIRS_AT_ONCE)
            corpus = AlignedCorpus.of(part, word_pairs.words, tagged)
            add_occurrences(_find_occurrences(corpus, word_pairs, max_words))
            add_meetings(find_meetings(corpus, list(map(line_of, part["id"].to_pylist()))))


def _find_occurrences(corpus: AlignedCorpus, lexicon: Lexicon, max_words: int) -> Columns:
    blocks = corpus_blocks(corpus.source, corpus.target, max_words)
    phrases = (
        corpus.source.text.slices(*blocks[:, :2].T).as_column(corpus.source_words.spellings()),
        corpus.target.text.slices(*blocks[:, 2:].T).as_column(corpus.target_words.spellings()),
    )
    texts = (pc.binary_join(words, " ") for words in phrases)
    return dict(
        zip(Occurrence._fields, (*texts, *lexicon.log_weights(corpus, blocks)), strict=True)
    )
