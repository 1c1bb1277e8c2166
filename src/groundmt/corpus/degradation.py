"""Source degradation: words that can be seen in the picture become category tags."""

from collections import Counter
from pathlib import Path

from groundmt.artifacts import DEGRADED, MENTIONS, SENTENCES, Degraded, Mentions, Pair
from groundmt.corpus.text import read_pairs
from groundmt.corpus.tokens import TAGS
from groundmt.errors import InputError
from groundmt.progress import log
from groundmt.settings.stages import DegradationSettings


def degrade(
    tokens: list[str], mentions: Mentions | None, settings: DegradationSettings
) -> list[str]:
    """One token for each token. A phrase's category wins over the colour tag."""
    degraded = [TAGS["color"] if token.lower() in settings.colors else token for token in tokens]
    if mentions:
        for start, end, category in zip(
            mentions.starts, mentions.ends, mentions.categories, strict=True
        ):
            if category in settings.categories:
                first = end - 1 if settings.scope == "last_word" else start
                degraded[first:end] = [TAGS[category]] * (end - first)
    return degraded


def degrade_corpus(
    sentences: Path, mentions: Path, degraded: Path, settings: DegradationSettings
) -> None:
    annotated = {row.id: row for row in MENTIONS.read(mentions)}
    words, masked, unannotated = Counter[str](), Counter[str](), Counter[str]()
    rows = []
    for sentence in SENTENCES.read(sentences):
        tokens = degrade(sentence.tokens, annotated.get(sentence.id), settings)
        changed = [new != old for new, old in zip(tokens, sentence.tokens, strict=True)]
        rows.append(Degraded(sentence.id, tokens, changed, sentence.id in annotated))
        words[sentence.split] += len(tokens)
        masked[sentence.split] += sum(changed)
        unannotated[sentence.split] += sentence.id not in annotated
    for split in words:
        log.info(
            "%s: %d of %d words masked; %d sentences have no annotation and lose only colours",
            *(split, masked[split], words[split], unannotated[split]),
        )
    DEGRADED.write(degraded, rows, settings=settings, words=words, masked=masked)


def read_given_pairs(pairs: Path, degraded: Path | None, split: str | None = None) -> list[Pair]:
    """A split's pairs as a system is given them: with `degraded`, the original source is gone."""
    rows = read_pairs(pairs, split)
    if degraded is None:
        return rows
    sources = {row.id: row for row in DEGRADED.read(degraded)}
    if not any(sources[row.id].annotated for row in rows):
        raise InputError(
            f"No sentence of '{rows[0].split}' is in Entities, so it cannot be degraded. "
            "Give the table `sets` that are annotated."
        )
    return [row._replace(source=sources[row.id].tokens) for row in rows]
