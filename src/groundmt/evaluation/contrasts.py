"""The stage that scores the correct and the incorrect translations of a contrastive set."""

import math
from pathlib import Path

from groundmt.corpus.pairs import languages_of, line_of, read_given_pairs
from groundmt.corpus.sentence_files import read_sentences
from groundmt.corpus.text.processor import TextProcessor
from groundmt.evaluation.runs import sources_for
from groundmt.runtime import InputError
from groundmt.storage.files import require_equal_lengths
from groundmt.storage.schemas.results import CONTRASTS, Contrast
from groundmt.systems import open_system
from groundmt.systems.opened import RunOptions
from groundmt.vision.store import scenes_of

_MEAN_LOG_PROBABILITY: dict[str, object] = {"length_penalty": 1, "precision": "float32"}


def score_contrasts(
    model: Path,
    pairs: Path,
    correct: Path,
    incorrect: Path,
    contrasts: Path,
    raw_source: Path | None = None,
    degraded: Path | None = None,
    objects: list[Path] | None = None,
    device: str = "cpu",
) -> None:
    """Write the perplexity of both translations of each line, by subword."""
    texts = {file: read_sentences(file) for file in (correct, incorrect)}
    require_equal_lengths(texts)
    if not (given := read_given_pairs(pairs, degraded)):
        raise InputError(f"No line of {correct} has a picture. `groundmt check` says more.")
    system = open_system(model, RunOptions(_MEAN_LOG_PROBABILITY, device=device, trust_code=True))
    is_raw = system.card.tokenizer == "raw"
    reader = TextProcessor.of(system.card if is_raw else languages_of(pairs), "target")
    sides = [list(reader.read(texts[file], file)) for file in (correct, incorrect)]
    sources = sources_for(system.card, given, pairs, None if degraded else raw_source)
    cases = [
        [
            (tuple(source), pair.image if objects else None, tuple(side[line_of(pair.id) - 1]))
            for side in sides
        ]
        for pair, source in zip(given, sources, strict=True)
    ]
    # Scoring a case twice could round in two ways, and so let a blind model be right on both lines.
    distinct = list(dict.fromkeys(case for both in cases for case in both))
    scored = system.force(
        [list(source) for source, _, _ in distinct],
        scenes_of(objects, [image for _, image, _ in distinct]),
        [list(target) for _, _, target in distinct],
    )
    found = {case: math.exp(-each.score) for case, each in zip(distinct, scored, strict=True)}
    rows = (
        Contrast(pair.id, found[a], found[b]) for pair, (a, b) in zip(given, cases, strict=True)
    )
    CONTRASTS.write(contrasts, rows)
