"""Sentence pairs: the stage that joins two languages, and the ways in which others read it."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from groundmt.corpus.encoding import ArrowColumn
from groundmt.corpus.settings import CleaningSettings
from groundmt.corpus.text.tokens import to_text
from groundmt.runtime import InputError, first_few, log
from groundmt.settings.shared import DegradationSettings
from groundmt.storage.model_folder import Languages
from groundmt.storage.schemas.text import DEGRADED, PAIRS, SENTENCES, Pair

_SMALL_CORPUS = 1000


def pair_sentences(
    source: Path,
    target: Path,
    pairs: Path,
    cleaning: CleaningSettings | None = None,
    of_training: Path | None = None,
) -> None:
    """Join a set's two languages.

    The training set has a `cleaning`, which drops the pairs that cannot be translations. Any other
    set is compared with the pairs `of_training`.
    """
    source_about, target_about = SENTENCES.about(source), SENTENCES.about(target)
    targets = {sentence.id: sentence for sentence in SENTENCES.read(target)}
    rows = []
    dropped = defaultdict(list)
    for sentence in SENTENCES.read(source):
        other = targets[sentence.id]
        if cleaning and (fault := _fault(len(sentence.tokens), len(other.tokens), cleaning)):
            dropped[fault].append(sentence.line)
            continue
        texts = sentence.tokens, other.tokens, other.alternatives
        rows.append(Pair(sentence.id, sentence.split, sentence.image, *texts))
    for fault, lines in dropped.items():
        log.info("Dropped %d training pairs %s, at lines %s", len(lines), fault, first_few(lines))
    if cleaning:
        _describe_training(rows)
    if of_training and (seen := also_in(PAIRS.table(of_training, ["source"])[0], rows)):
        log.info("%d val or test sources are also in training: %s", len(seen), first_few(seen))
    sides = {"source": source_about, "target": target_about}
    PAIRS.write(
        pairs,
        rows,
        settings=cleaning or {},
        source=source_about["language"],
        target=target_about["language"],
        tokenizer=source_about["tokenizer"],
        casing={side: about["casing"] for side, about in sides.items() if about.get("casing")},
        train=source_about["train"],
        split=source_about["split"],
        dropped=dropped,
    )


def _fault(source_words: int, target_words: int, settings: CleaningSettings) -> str | None:
    shorter, longer = sorted((source_words, target_words))
    if shorter == 0:
        return "with an empty side"
    if longer > settings.max_words:
        return f"of over {settings.max_words} words"
    if longer > settings.max_ratio * shorter:
        return f"with a length ratio over {settings.max_ratio:g}"
    return None


def _describe_training(rows: list[Pair]) -> None:
    if not rows:
        raise InputError("No training pair is left. See the log, and the `cleaning` settings.")
    if len(rows) < _SMALL_CORPUS:
        log.warning("Only %d training pairs: expect poor translations", len(rows))
    log.info("%d training pairs, of which %d repeat an earlier one", len(rows), repeats(rows))


def repeats(rows: list[Pair]) -> int:
    """How many pairs repeat an earlier one."""
    return len(rows) - len({(" ".join(row.source), " ".join(row.target)) for row in rows})


def also_in(sources: ArrowColumn, rows: list[Pair]) -> list[str]:
    """The ids of the pairs whose source is in a column of tokenised sentences."""
    known = set(pc.binary_join(sources, " ").to_pylist())
    return [row.id for row in rows if " ".join(row.source) in known]


def languages_of(pairs: Path) -> Languages:
    """The languages of the pairs, and how their text was tokenised and cased."""
    return Languages.among(PAIRS.about(pairs).items())


def references_of(pairs: list[Pair]) -> list[list[str]]:
    """All the references of each pair, as text to score against."""
    return [[to_text(tokens) for tokens in (pair.target, *pair.alternatives)] for pair in pairs]


def line_of(id: str) -> int:
    """A sentence's line in its set's files, from 1."""
    return int(id.rpartition(":")[2])


def read_given_pairs(pairs: Path, degraded: Path | None) -> list[Pair]:
    """A set's pairs as a system is given them: with `degraded`, the original source is gone."""
    rows = PAIRS.read(pairs)
    if not degraded:
        return rows
    sources = {row.id: row.tokens for row in DEGRADED.read(degraded)}
    return [row._replace(source=sources[row.id]) for row in rows]


def degrade_pairs(pairs: Path, degraded: Path, degraded_pairs: Path) -> None:
    """Write the pairs with degraded sources, for the phrase-based stages.

    A mask keeps the links of the word that it hides.
    """
    about = {key: value for key, value in PAIRS.about(pairs).items() if key != "format"}
    PAIRS.write(degraded_pairs, read_given_pairs(pairs, degraded), **about)


def degradation_of(degraded: Path | None) -> DegradationSettings | None:
    """The settings with which a source was degraded, if it was."""
    return DegradationSettings.parse(DEGRADED.about(degraded)["settings"]) if degraded else None


def mix(standard: list[Pair], degraded: list[Pair], share: float, seed: int) -> list[Pair]:
    """The paper's mixed setting: all standard pairs, plus a share of the degraded ones.

    With one seed, a larger share holds all of a smaller one.
    """
    order = np.random.default_rng(seed).permutation(len(degraded))
    return standard + [degraded[index] for index in order[: round(share * len(degraded))]]
