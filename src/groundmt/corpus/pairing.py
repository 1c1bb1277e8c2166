"""The stage that joins a set's two languages, and drops the unusable training pairs."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from groundmt.corpus.doubts import (
    foreign_side,
    looks_raw,
    refuse_unless_allowed,
    shifted_lines,
    swapped_by_stop_words,
)
from groundmt.corpus.lines.habits import learn_habits
from groundmt.corpus.pairs import line_of, repeats
from groundmt.corpus.settings import CleaningSettings, Doubt
from groundmt.corpus.text.languages import LINES_LOOKED_AT, language_of
from groundmt.corpus.warning_signs import unknown_sides, unsegmented_sides, word_counts
from groundmt.runtime import InputError, first_few, log
from groundmt.storage.artifact import columns_of
from groundmt.storage.model_folder import Languages
from groundmt.storage.schemas.text import PAIRS, SENTENCES, Pair

_SMALL_CORPUS = 1000


def pair_sentences(
    source: Path,
    target: Path,
    pairs: Path,
    cleaning: CleaningSettings | None = None,
    of_training: Path | None = None,
    allowed: Sequence[Doubt] = (),
    is_tokenizer_chosen: bool = True,
) -> None:
    """Join a set's two languages, unless they show a fault that is not `allowed`.

    The training set has a `cleaning`, which drops the pairs that cannot be translations. Any other
    set is compared with the pairs `of_training`.
    """
    about = SENTENCES.about(source)
    languages = _languages(about, SENTENCES.about(target))
    sample = list(islice(_joined(source, target), LINES_LOOKED_AT))
    if languages.tokenizer == "pretokenized" and not is_tokenizer_chosen and looks_raw(sample):
        raise InputError(
            f"The text of {about['split']} looks raw, since its full stops touch the words before "
            "them. Give the corpus `tokenizer: raw`, or `tokenizer: pretokenized` if it is not."
        )
    refuse_unless_allowed("shifted_lines", _shift_between(source, target), allowed)
    swapped = swapped_by_stop_words(sample, languages)
    rows, dropped = _joined(source, target), dict[str, list[int]]()
    with PAIRS.draft(cleaned(rows, cleaning, dropped) if cleaning else rows) as draft:
        if cleaning:
            _describe_training(draft)
            languages = with_habits(languages, PAIRS.stream(draft), PAIRS.size(draft))
        warnings = list(unsegmented_sides(sample, languages))
        if of_training:
            counts = about["split"], word_counts(draft), word_counts(of_training), languages
            warnings += unknown_sides(*counts)
            swapped = swapped or foreign_side(*counts)
        refuse_unless_allowed("swapped_languages", swapped, allowed)
        for warning in warnings:
            log.warning("%s", warning)
        PAIRS.write_parts(
            pairs,
            map(columns_of, PAIRS.batches(draft)),
            settings=cleaning or {},
            **dict(languages),
            train=about["train"],
            split=about["split"],
            dropped=dropped,
            warnings=warnings,
        )


def _languages(source: dict[str, Any], target: dict[str, Any]) -> Languages:
    """From what the two files of sentences say about themselves."""
    sides = {"source": source, "target": target}
    return Languages(
        source=source["language"],
        target=target["language"],
        tokenizer=source["tokenizer"],
        text_rules=source["text_rules"],
        casing={side: about["casing"] for side, about in sides.items() if about.get("casing")},
    )


def _joined(source: Path, target: Path) -> Iterator[Pair]:
    """Each source with the target of its id. Both files are in the order of their lines."""
    targets = SENTENCES.stream(target)
    for sentence in SENTENCES.stream(source):
        other = next(each for each in targets if each.id == sentence.id)
        texts = sentence.tokens, other.tokens, other.alternatives
        yield Pair(sentence.id, sentence.split, sentence.image, *texts)


def _shift_between(source: Path, target: Path) -> str | None:
    lines = SENTENCES.table(source, ["line"])["line"].to_numpy()
    sources, targets = (
        [np.array(pc.utf8_length(pc.binary_join(b["tokens"], ""))) for b in SENTENCES.batches(file)]
        for file in (source, target)
    )
    lengths = (np.concatenate([[], *side]) for side in (sources, targets))
    return shifted_lines(SENTENCES.about(source)["split"], lines, *lengths)


def cleaned(
    rows: Iterable[Pair], settings: CleaningSettings, dropped: dict[str, list[int]]
) -> Iterator[Pair]:
    """Yield the pairs that can be translations. `dropped` gets the others' lines, by fault."""
    for row in rows:
        if fault := _fault(len(row.source), len(row.target), settings):
            dropped.setdefault(fault, []).append(line_of(row.id))
        else:
            yield row
    for fault, lines in dropped.items():
        log.info("Dropped %d training pairs %s, at lines %s", len(lines), fault, first_few(lines))


def _fault(source_words: int, target_words: int, settings: CleaningSettings) -> str | None:
    shorter, longer = sorted((source_words, target_words))
    if shorter == 0:
        return "with an empty side"
    if longer > settings.max_words:
        return f"of over {settings.max_words} words"
    if longer > settings.max_ratio * shorter:
        return f"with a length ratio over {settings.max_ratio:g}"
    return None


def with_habits(languages: Languages, rows: Iterable[Pair], size: int) -> Languages:
    """The languages, with the habits that these `size` training pairs show of a raw source."""
    if not (casing := languages.casing.get("source")):
        return languages
    habits = learn_habits(rows, size, language_of(languages.source), casing.capitalized)
    return languages.model_copy(update={"habits": habits})


def _describe_training(pairs: Path) -> None:
    if not (size := PAIRS.size(pairs)):
        raise InputError("No training pair is left. See the log, and the `cleaning` settings.")
    if size < _SMALL_CORPUS:
        log.warning("Only %d training pairs: expect poor translations", size)
    repeated = repeats(PAIRS.stream(pairs))
    log.info("%d training pairs, of which %d repeat an earlier one", size, repeated)
