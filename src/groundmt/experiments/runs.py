"""The stage that translates a split with a trained system."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from groundmt.artifacts import OUTPUTS, Output
from groundmt.corpus.degradation import read_given_pairs
from groundmt.errors import InputError
from groundmt.experiments.layout import SHUFFLES
from groundmt.files import write_lines
from groundmt.progress import tracked
from groundmt.systems.system import open_system
from groundmt.vision.store import BLANK, read_scenes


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
    sources = [pair.source for pair in given]
    next(system.translate([["."]]))  # So that compiling is not timed.
    rows, started = [], time.process_time()
    for shuffle in range(1, SHUFFLES + 1) if shuffled else [0]:
        shown = shuffle_pictures(images, shuffle) if shuffle else images
        results = system.translate(sources, [scenes.get(image, BLANK) for image in shown])
        rows += [
            Output(pair.id, shuffle, best.text, best.score)
            for pair, (best,) in zip(tracked(given, "Translating"), results, strict=True)
        ]
    seconds = (time.process_time() - started) / len(rows)
    OUTPUTS.write(outputs, rows, search=search, seconds_per_sentence=seconds)
    write_lines(text, (row.text for row in rows))
