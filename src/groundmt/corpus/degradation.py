"""Source degradation: words that can be seen in the picture become category tags."""

from collections import Counter
from pathlib import Path

import numpy as np

from groundmt.artifacts import (
    DEGRADED,
    MENTIONS,
    PAIRS,
    SENTENCES,
    Degraded,
    Mentions,
    Pair,
    Sentence,
)
from groundmt.corpus.tagger import Tagger, Tags
from groundmt.corpus.text import read_pairs
from groundmt.corpus.tokens import TAGS
from groundmt.errors import InputError
from groundmt.progress import log
from groundmt.settings.stages import DegradationSettings


def annotated_tags(length: int, mentions: Mentions, settings: DegradationSettings) -> Tags:
    tags: Tags = [None] * length
    for start, end, category in zip(
        mentions.starts, mentions.ends, mentions.categories, strict=True
    ):
        if category in settings.categories:
            first = end - 1 if settings.scope == "last_word" else start
            tags[first:end] = [category] * (end - first)
    return tags


def degrade(tokens: list[str], tags: Tags, settings: DegradationSettings) -> list[str]:
    """One token for each token. A phrase's category wins over the colour tag."""
    plain = [TAGS["color"] if token.lower() in settings.colors else token for token in tokens]
    return [
        TAGS[tag] if tag in settings.categories else token
        for token, tag in zip(plain, tags, strict=True)
    ]


def _annotations(
    rows: list[Sentence], mentions: Path | None, settings: DegradationSettings
) -> dict[str, Tags]:
    lengths = {row.id: len(row.tokens) for row in rows}
    found = MENTIONS.read(mentions) if mentions else []
    return {row.id: annotated_tags(lengths[row.id], row, settings) for row in found}


def learn_lexicon(
    sentences: Path, mentions: Path, lexicon: Path, val: str, settings: DegradationSettings
) -> None:
    """Precision and recall are of the words of phrases, with their category. Colours need none."""
    rows, about = SENTENCES.read(sentences), SENTENCES.about(sentences)
    annotated = _annotations(rows, mentions, settings)
    train, held_out = (
        [row for row in rows if row.split == split and row.id in annotated]
        for split in (about["train"], val)
    )
    if not train:
        raise InputError(
            "No training sentence is in Entities, so no word can be masked. Check `image_list`, "
            "or leave out `entities` and name another corpus's `tag_lexicon`."
        )
    tagger = Tagger(about["language"], settings.spacy_model)
    tagger.learn([row.tokens for row in train], [annotated[row.id] for row in train])
    guessed = [tag for tags in tagger.tag(row.tokens for row in held_out) for tag in tags]
    true = [tag for row in held_out for tag in annotated[row.id]]
    figures = {}
    if right := sum(bool(tag) and tag == guess for tag, guess in zip(true, guessed, strict=True)):
        figures = {
            "precision": right / sum(map(bool, guessed)),
            "recall": right / sum(map(bool, true)),
        }
        log.info("On %s: precision %.3f, recall %.3f", val, *figures.values())
    tagger.write(lexicon, **figures)


def degrade_corpus(
    sentences: Path,
    lexicon: Path,
    degraded: Path,
    settings: DegradationSettings,
    mentions: Path | None = None,
) -> None:
    rows = SENTENCES.read(sentences)
    annotated = _annotations(rows, mentions, settings)
    others = {row.id: row.tokens for row in rows if row.id not in annotated}
    guesses = Tagger.read(lexicon).tag(others.values()) if others else ()
    tags = annotated | dict(zip(others, guesses, strict=True))
    words, masked, guessed = Counter[str](), Counter[str](), Counter[str]()
    results = []
    for row in rows:
        tokens = degrade(row.tokens, tags[row.id], settings)
        changed = [new != old for new, old in zip(tokens, row.tokens, strict=True)]
        results.append(Degraded(row.id, tokens, changed, row.id in annotated))
        words[row.split] += len(tokens)
        masked[row.split] += sum(changed)
        guessed[row.split] += row.id in others
    for split in words:
        log.info(
            "%s: %d of %d words masked; %d sentences have no annotation and went to the tagger",
            *(split, masked[split], words[split], guessed[split]),
        )
    DEGRADED.write(degraded, results, settings=settings, words=words, masked=masked, tagged=guessed)


def read_given_pairs(pairs: Path, degraded: Path | None, split: str | None = None) -> list[Pair]:
    """A split's pairs as a system is given them: with `degraded`, the original source is gone."""
    rows = read_pairs(pairs, split)
    return _with_degraded_sources(rows, degraded) if degraded else rows


def _with_degraded_sources(rows: list[Pair], degraded: Path) -> list[Pair]:
    sources = {row.id: row.tokens for row in DEGRADED.read(degraded)}
    return [row._replace(source=sources[row.id]) for row in rows]


def degrade_pairs(pairs: Path, degraded: Path, degraded_pairs: Path) -> None:
    """For the phrase-based stages. A tag keeps the links of the word that it masks."""
    about = {key: value for key, value in PAIRS.about(pairs).items() if key != "format"}
    PAIRS.write(degraded_pairs, _with_degraded_sources(PAIRS.read(pairs), degraded), **about)


def degradation_of(degraded: Path | None) -> DegradationSettings | None:
    return DegradationSettings.parse(DEGRADED.about(degraded)["settings"]) if degraded else None


def mix(standard: list[Pair], degraded: list[Pair], share: float, seed: int) -> list[Pair]:
    """The paper's mixed setting. With one seed, a larger share holds all of a smaller one."""
    order = np.random.default_rng(seed).permutation(len(degraded))
    return standard + [degraded[index] for index in order[: round(share * len(degraded))]]
