"""The stage that gathers what a filler learns from: captions, each with and without its masks."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from groundmt.corpus.degradation.entities import open_entities
from groundmt.corpus.degradation.masking import annotated_categories, degrade
from groundmt.corpus.degradation.mentions import as_mentions, carry_over
from groundmt.corpus.pairs import degradation_of
from groundmt.corpus.text.tokens import escape, plain_word
from groundmt.runtime import log, tracked
from groundmt.settings.shared import DegradationSettings
from groundmt.storage.schemas.text import CAPTIONS, DEGRADED, SENTENCES, MaskedCaption, Sentence


def collect_captions(
    sentences: Path, degraded: Path, captions: Path, entities: Path | None = None
) -> None:
    """Write a set's own sentences and, given `entities`, the other captions of their pictures."""
    rows = SENTENCES.read(sentences)
    masked = {row.id: row.tokens for row in DEGRADED.read(degraded)}
    found = [MaskedCaption(row.image, row.tokens, masked[row.id]) for row in rows]
    if entities and (settings := degradation_of(degraded)):
        found += _further_captions(rows, entities, settings)
    log.info("%d captions, of which %d are the set's own", len(found), len(rows))
    CAPTIONS.write(captions, found)


def _further_captions(
    rows: list[Sentence], entities: Path, settings: DegradationSettings
) -> Iterator[MaskedCaption]:
    spellings, by_picture = _spellings(rows), defaultdict(list)
    for row in rows:
        by_picture[row.image or ""].append(row.tokens)
    with open_entities(entities) as annotations:
        for image, own in tracked(by_picture.items(), "Reading Entities", len(by_picture)):
            known = [caption for caption in annotations.captions(image) if caption.words]
            others = [c for c in known if all(carry_over([c], tokens) is None for tokens in own)]
            if len(others) == len(known):
                continue  # This text is not from Entities, and may be in another language.
            for words, phrases in others:
                tokens = [spellings.get(word.lower()) or escape(word.lower()) for word in words]
                categories = annotated_categories(len(words), as_mentions("", phrases), settings)
                yield MaskedCaption(image, tokens, degrade(tokens, categories, settings))


def _spellings(rows: list[Sentence]) -> dict[str, str]:
    """The corpus's usual token for each word. A pretokenised corpus has no tokeniser to ask."""
    counts = Counter(token for row in rows for token in row.tokens)
    return {plain_word(token).lower(): token for token, _ in reversed(counts.most_common())}
