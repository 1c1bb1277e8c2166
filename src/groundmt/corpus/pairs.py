"""Sentence pairs: the stage that joins two languages, and the ways in which others read it."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groundmt.corpus.settings import CleaningSettings
from groundmt.corpus.text.tokens import to_text
from groundmt.runtime import InputError, first_few, log
from groundmt.settings.shared import DegradationSettings
from groundmt.storage.model_folder import Languages
from groundmt.storage.schemas.text import DEGRADED, PAIRS, SENTENCES, Pair

_SMALL_CORPUS = 1000


def pair_sentences(source: Path, target: Path, pairs: Path, settings: CleaningSettings) -> None:
    """Join the two languages, and drop the training pairs that cannot be translations."""
    source_about, target_about = SENTENCES.about(source), SENTENCES.about(target)
    train = source_about["train"]
    targets = {sentence.id: sentence for sentence in SENTENCES.read(target)}
    rows = []
    dropped = defaultdict(list)
    for sentence in SENTENCES.read(source):
        if not (other := targets.get(sentence.id)):
            continue  # It is of a test that this language lacks.
        fault = _fault(len(sentence.tokens), len(other.tokens), settings)
        if fault and sentence.split == train:
            dropped[fault].append(sentence.line)
            continue
        texts = sentence.tokens, other.tokens, other.alternatives
        rows.append(Pair(sentence.id, sentence.split, sentence.image, *texts))
    for fault, lines in dropped.items():
        log.info("Dropped %d training pairs %s, at lines %s", len(lines), fault, first_few(lines))
    _describe(rows, train)
    sides = {"source": source_about, "target": target_about}
    PAIRS.write(
        pairs,
        rows,
        settings=settings,
        source=source_about["language"],
        target=target_about["language"],
        tokenizer=source_about["tokenizer"],
        casing={side: about["casing"] for side, about in sides.items() if about.get("casing")},
        train=train,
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


def _describe(rows: list[Pair], train: str) -> None:
    size = sum(row.split == train for row in rows)
    if not size:
        raise InputError("No training pair is left. See the log, and the `cleaning` settings.")
    if size < _SMALL_CORPUS:
        log.warning("Only %d training pairs: expect poor translations", size)
    repeated, seen = repeats(rows, train)
    log.info("%d training pairs, of which %d repeat an earlier one", size, repeated)
    if seen:
        log.info("%d val or test sources are also in training: %s", len(seen), first_few(seen))


def repeats(rows: list[Pair], train: str) -> tuple[int, list[str]]:
    """How many training pairs repeat an earlier one, and the other pairs with a training source."""
    training = [(" ".join(row.source), " ".join(row.target)) for row in rows if row.split == train]
    sources = {source for source, _ in training}
    seen = [row.id for row in rows if row.split != train and " ".join(row.source) in sources]
    return len(training) - len(set(training)), seen


def pair_table(pairs: Path, split: str | None = None) -> pa.Table:
    """The pairs of one split; of the training split unless another is named."""
    table = PAIRS.table(pairs)
    return table.filter(pc.equal(table["split"], split or PAIRS.about(pairs)["train"]))


def read_pairs(pairs: Path, split: str | None = None) -> list[Pair]:
    """The pairs of one split, as rows; of the training split unless another is named."""
    return PAIRS.rows(pair_table(pairs, split))


def languages_of(pairs: Path) -> Languages:
    """The languages of the pairs, and how their text was tokenised and cased."""
    return Languages.among(PAIRS.about(pairs).items())


def references_of(pairs: list[Pair]) -> list[list[str]]:
    """All the references of each pair, as text to score against."""
    return [[to_text(tokens) for tokens in (pair.target, *pair.alternatives)] for pair in pairs]


def line_of(id: str) -> int:
    """A sentence's line in its split's files, from 1."""
    return int(id.rpartition(":")[2])


def read_given_pairs(pairs: Path, degraded: Path | None, split: str | None = None) -> list[Pair]:
    """A split's pairs as a system is given them: with `degraded`, the original source is gone."""
    rows = read_pairs(pairs, split)
    return _with_degraded_sources(rows, degraded) if degraded else rows


def _with_degraded_sources(rows: list[Pair], degraded: Path) -> list[Pair]:
    sources = {row.id: row.tokens for row in DEGRADED.read(degraded)}
    return [row._replace(source=sources[row.id]) for row in rows]


def degrade_pairs(pairs: Path, degraded: Path, degraded_pairs: Path) -> None:
    """Write the pairs with degraded sources, for the phrase-based stages.

    A mask keeps the links of the word that it hides.
    """
    about = {key: value for key, value in PAIRS.about(pairs).items() if key != "format"}
    PAIRS.write(degraded_pairs, _with_degraded_sources(PAIRS.read(pairs), degraded), **about)


def degradation_of(degraded: Path | None) -> DegradationSettings | None:
    """The settings with which a source was degraded, if it was."""
    return DegradationSettings.parse(DEGRADED.about(degraded)["settings"]) if degraded else None


def mix(standard: list[Pair], degraded: list[Pair], share: float, seed: int) -> list[Pair]:
    """The paper's mixed setting: all standard pairs, plus a share of the degraded ones.

    With one seed, a larger share holds all of a smaller one.
    """
    order = np.random.default_rng(seed).permutation(len(degraded))
    return standard + [degraded[index] for index in order[: round(share * len(degraded))]]
