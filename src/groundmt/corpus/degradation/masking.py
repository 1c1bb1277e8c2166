"""Source degradation: words that can be seen in the picture become category categories."""

from collections import Counter
from pathlib import Path

import numpy as np

from groundmt.corpus.degradation.masker import Categories, Masker
from groundmt.corpus.pairs import read_pairs
from groundmt.corpus.text.tokens import MASKS
from groundmt.runtime.errors import InputError
from groundmt.runtime.progress import log
from groundmt.settings.shared import DegradationSettings
from groundmt.storage.schemas.text import (
    DEGRADED,
    MENTIONS,
    PAIRS,
    SENTENCES,
    Degraded,
    Mentions,
    Pair,
    Sentence,
)


def annotated_categories(
    length: int, mentions: Mentions, settings: DegradationSettings
) -> Categories:
    categories: Categories = [None] * length
    for start, end, category in zip(
        mentions.starts, mentions.ends, mentions.categories, strict=True
    ):
        if category in settings.categories:
            first = end - 1 if settings.scope == "last_word" else start
            categories[first:end] = [category] * (end - first)
    return categories


def degrade(tokens: list[str], categories: Categories, settings: DegradationSettings) -> list[str]:
    """One token for each token. A phrase's category wins over the colour tag."""
    plain = [MASKS["color"] if token.lower() in settings.colors else token for token in tokens]
    return [
        MASKS[category] if category in settings.categories else token
        for token, category in zip(plain, categories, strict=True)
    ]


def _annotations(
    rows: list[Sentence], mentions: Path | None, settings: DegradationSettings
) -> dict[str, Categories]:
    lengths = {row.id: len(row.tokens) for row in rows}
    found = MENTIONS.read(mentions) if mentions else []
    return {row.id: annotated_categories(lengths[row.id], row, settings) for row in found}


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
    masker = Masker(about["language"], settings.spacy_model)
    masker.learn([row.tokens for row in train], [annotated[row.id] for row in train])
    guessed = [
        category
        for categories in masker.guess(row.tokens for row in held_out)
        for category in categories
    ]
    true = [category for row in held_out for category in annotated[row.id]]
    figures = {}
    if right := sum(
        bool(category) and category == guess for category, guess in zip(true, guessed, strict=True)
    ):
        figures = {
            "precision": right / sum(map(bool, guessed)),
            "recall": right / sum(map(bool, true)),
        }
        log.info("On %s: precision %.3f, recall %.3f", val, *figures.values())
    masker.write(lexicon, **figures)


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
    guesses = Masker.read(lexicon).guess(others.values()) if others else ()
    categories = annotated | dict(zip(others, guesses, strict=True))
    words, masked, guessed = Counter[str](), Counter[str](), Counter[str]()
    results = []
    for row in rows:
        tokens = degrade(row.tokens, categories[row.id], settings)
        changed = [new != old for new, old in zip(tokens, row.tokens, strict=True)]
        results.append(Degraded(row.id, tokens, changed, row.id in annotated))
        words[row.split] += len(tokens)
        masked[row.split] += sum(changed)
        guessed[row.split] += row.id in others
    for split in words:
        log.info(
            "%s: %d of %d words masked; %d sentences have no annotation and went to the masker",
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
