"""The stages of source degradation, in which words that can be seen become masks."""

from collections import Counter
from itertools import chain
from pathlib import Path

from groundmt.corpus.degradation.masker import Categories, Masker
from groundmt.corpus.text.languages import language_of
from groundmt.corpus.text.tokens import MASKS
from groundmt.runtime import InputError, log
from groundmt.settings.shared import DegradationSettings
from groundmt.storage.schemas.text import (
    DEGRADED,
    MENTIONS,
    SENTENCES,
    Degraded,
    Mentions,
    Sentence,
)


def annotated_categories(
    length: int, mentions: Mentions, settings: DegradationSettings
) -> Categories:
    """The category that masks each token, as the sentence's Entities phrases say."""
    categories: Categories = [None] * length
    for start, end, category in zip(
        mentions.starts, mentions.ends, mentions.categories, strict=True
    ):
        if category in settings.categories:
            first = end - 1 if settings.scope == "last_word" else start
            categories[first:end] = [category] * (end - first)
    return categories


def degrade(tokens: list[str], categories: Categories, settings: DegradationSettings) -> list[str]:
    """Replace each token that is masked by its mask. A phrase's category wins over a colour."""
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
    sentences: Path,
    mentions: Path,
    val_sentences: Path,
    lexicon: Path,
    settings: DegradationSettings,
    val_mentions: Path | None = None,
) -> None:
    """Train the masker on the annotated training sentences, and measure it on val.

    Precision and recall are of the words of phrases, with their category. Colours need no guessing.
    """
    tokens, categories = _annotated(sentences, mentions, settings)
    if not tokens:
        raise InputError(
            "No training sentence is in Entities, so no word can be masked. Check `image_list`, "
            "or leave out `entities` and name another corpus's `tag_lexicon`."
        )
    masker = Masker(language_of(SENTENCES.about(sentences)["language"]).code, settings.spacy_model)
    masker.learn(tokens, categories)
    tokens, categories = _annotated(val_sentences, val_mentions, settings)
    guessed, true = [*chain(*masker.guess(tokens))], [*chain(*categories)]
    right = sum(bool(one) and one == other for one, other in zip(true, guessed, strict=True))
    figures = {}
    if right:
        figures["precision"] = right / sum(map(bool, guessed))
        figures["recall"] = right / sum(map(bool, true))
        log.info("On val: precision %.3f, recall %.3f", *figures.values())
    masker.write(lexicon, **figures)


def _annotated(
    sentences: Path, mentions: Path | None, settings: DegradationSettings
) -> tuple[list[list[str]], list[Categories]]:
    """The tokens of a set's annotated sentences, and their categories."""
    rows = SENTENCES.read(sentences)
    annotated = _annotations(rows, mentions, settings)
    rows = [row for row in rows if row.id in annotated]
    return [row.tokens for row in rows], [annotated[row.id] for row in rows]


def degrade_set(
    sentences: Path,
    lexicon: Path,
    degraded: Path,
    settings: DegradationSettings,
    mentions: Path | None = None,
) -> None:
    """Degrade each sentence of a set: by its annotation if it has one, and else by the masker."""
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
        guessed[row.split] += 1 if row.id in others else 0
    for split in words:
        log.info("%s: %d of %d words masked", split, masked[split], words[split])
        log.info("%s: %d sentences had no annotation, and were guessed", split, guessed[split])
    DEGRADED.write(degraded, results, settings=settings, words=words, masked=masked, tagged=guessed)
