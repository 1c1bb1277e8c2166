"""The stage that finds which reference words translate masked source words, for recovery."""

from collections import Counter, defaultdict
from pathlib import Path

from groundmt.alignment.aligner import align_words
from groundmt.alignment.settings import AlignmentSettings
from groundmt.corpus.text.tokens import to_text
from groundmt.runtime import log
from groundmt.storage.schemas.text import DEGRADED, MASKED_WORDS, PAIRS, MaskedWords


def find_masked_words(
    training_pairs: Path,
    pairs: Path,
    degraded: Path,
    masked_words: Path,
    settings: AlignmentSettings,
) -> None:
    """Write the reference words that are linked to each sentence's masked words.

    The set is aligned together with the training pairs. No system sees the result.

    Of a word's links, the one that is most frequent in the corpus counts.
    """
    rows = [*PAIRS.read(training_pairs), *PAIRS.read(pairs)]
    masked = {row.id: row.masked for row in DEGRADED.read(degraded)}
    links = list(align_words([row.source for row in rows], [row.target for row in rows], settings))
    frequency = Counter(
        (row.source[i], row.target[j])
        for row, its_links in zip(rows, links, strict=True)
        for i, j in its_links
    )
    found = []
    for row, its_links in zip(rows, links, strict=True):
        if row.id in masked:
            rivals = defaultdict(list)
            for i, j in its_links:
                if masked[row.id][i]:
                    rivals[i].append((frequency[row.source[i], row.target[j]], j))
            places = sorted({max(each)[1] for each in rivals.values()})
            found.append(MaskedWords(row.id, [to_text([row.target[j]]) for j in places]))
    counts = sum(len(row.words) for row in found), sum(sum(masked[row.id]) for row in found)
    log.info("%d reference words for %d masked words", *counts)
    MASKED_WORDS.write(masked_words, found, settings=settings)
