"""Stages that translate a split with a trained system, and score the result."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from groundmt.artifacts import OUTPUTS, SCORES, Output, Score
from groundmt.corpus.degradation import read_given_pairs
from groundmt.corpus.text import languages_of, read_pairs, references_of
from groundmt.errors import InputError
from groundmt.files import write_lines
from groundmt.metrics.scores import METRICS, corpus_score
from groundmt.progress import log
from groundmt.systems.system import open_system
from groundmt.vision.store import BLANK, read_scenes

SHUFFLES = 5


def shuffle_pictures(images: Sequence[str], seed: int) -> list[str]:
    """Give every sentence a picture that is not its own, though it shares that with others."""
    distinct = sorted(set(images))
    if len(distinct) < 2:
        raise InputError("Pictures cannot be shuffled in a split that has only one.")
    cycle = [distinct[index] for index in np.random.default_rng(seed).permutation(len(distinct))]
    following = dict(zip(cycle, [*cycle[1:], cycle[0]], strict=True))
    return [following[image] for image in images]


def translate_split(
    model: Path,
    pairs: Path,
    outputs: Path,
    text: Path,
    split: str,
    shuffled: bool,
    search: dict[str, object],
    degraded: Path | None = None,
    objects: list[Path] | None = None,
    threads: int = 1,
) -> None:
    """`text` gets the same translations as plain lines, one shuffle after another."""
    system = open_system(model, search, threads)
    given = read_given_pairs(pairs, degraded, split)
    scenes, images = read_scenes(objects or []), [pair.image or "" for pair in given]
    rows = []
    for shuffle in range(1, SHUFFLES + 1) if shuffled else [0]:
        shown = shuffle_pictures(images, shuffle) if shuffle else images
        results = system.translate(
            [pair.source for pair in given], [scenes.get(image, BLANK) for image in shown]
        )
        rows += [
            Output(pair.id, shuffle, best.text, best.score)
            for pair, (best,) in zip(given, results, strict=True)
        ]
    OUTPUTS.write(outputs, rows, search=search)
    write_lines(text, (row.text for row in rows))


def score_outputs(
    pairs: Path, outputs: Path, scores: Path, system: str, seed: int, split: str
) -> None:
    """Outputs for shuffled pictures get `shuffled_bleu` alone: the mean over the shuffles."""
    given, target = read_pairs(pairs, split), languages_of(pairs)["target"]
    references = references_of(given)
    texts = {(row.shuffle, row.id): row.text for row in OUTPUTS.read(outputs)}
    shuffles = sorted({shuffle for shuffle, _ in texts})
    runs = [[texts[shuffle, pair.id] for pair in given] for shuffle in shuffles]
    metrics = {name: name for name in METRICS} if shuffles == [0] else {"shuffled_bleu": "bleu"}
    rows = []
    for name, metric in metrics.items():
        results = [corpus_score(metric, hypotheses, references) for hypotheses in runs]
        value = fmean(result.value for result in results)
        log.info("%s %.2f", name, value)
        rows.append(
            Score(target, system, split, name, seed, value, len(given), results[0].signature)
        )
    SCORES.write(scores, rows)
