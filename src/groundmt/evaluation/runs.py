"""The stages that give a split its translations: from a trained system, or from another toolkit."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from groundmt.corpus.doubts import refuse_unless_allowed, shifted_lines
from groundmt.corpus.pairs import languages_of, line_of, read_given_pairs
from groundmt.corpus.sentence_files import read_sentences
from groundmt.corpus.settings import Doubt
from groundmt.corpus.text.processor import TextProcessor
from groundmt.corpus.text.tokenizers import tokenize
from groundmt.corpus.text.tokens import to_text
from groundmt.evaluation.metrics.shuffled_bleu import SHUFFLES
from groundmt.evaluation.reading import as_the_corpus_has, as_the_model_reads
from groundmt.runtime import InputError, tracked
from groundmt.storage.files import normalized, read_lines, require_equal_lengths, write_lines
from groundmt.storage.model_folder import Languages
from groundmt.storage.provenance import Hardware
from groundmt.storage.schemas.results import OUTPUTS, Output
from groundmt.storage.schemas.text import PAIRS, Pair
from groundmt.systems import open_system
from groundmt.systems.opened import RunOptions
from groundmt.systems.whole_lines import WholeLines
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
    protect: bool = True,
    raw_source: Path | None = None,
    degraded: Path | None = None,
    objects: list[Path] | None = None,
    threads: int = 1,
    device: str = "cpu",
) -> None:
    """Translate a set with its own pictures, or once for each shuffle of them.

    `text` gets the same translations as plain lines, one shuffle after another. A stored
    model reads the `raw_source` by its own rules.
    """
    system = open_system(model, RunOptions(search, threads, device, trust_code=True))
    written = _writer(system.card, languages_of(pairs))
    given = read_given_pairs(pairs, degraded)
    if not given:
        raise InputError(f"No sentence of {split} has a picture. `groundmt check` says more.")
    images = [pair.image or "" for pair in given]
    scenes = read_scenes(objects or [], set(images))
    sources = sources_for(system.card, given, pairs, None if degraded else raw_source)
    lines = WholeLines(system, protect)
    next(system.translate([["."]]))  # So that compiling is not timed.
    rows, started = [], time.process_time()
    shuffles = range(1, SHUFFLES + 1) if shuffled else [0]
    for number, shuffle in enumerate(shuffles, 1):
        shown = shuffle_pictures(images, shuffle) if shuffle else images
        results = lines.translate(sources, [scenes.get(image, BLANK) for image in shown])
        pending = tracked(given, "Translating", part=(number, len(shuffles)))
        rows += [
            Output(pair.id, shuffle, written(best.tokens), best.score)
            for pair, (best,) in zip(pending, results, strict=True)
        ]
    seconds = (time.process_time() - started) / len(rows)
    ran_with = Hardware(**system.hardware)
    OUTPUTS.write(outputs, rows, search=search, seconds_per_sentence=seconds, ran_with=ran_with)
    write_lines(text, (row.text for row in rows))


def sources_for(
    model: Languages, given: list[Pair], pairs: Path, raw_source: Path | None
) -> list[list[str]]:
    """The sources of some of a file's pairs, as a model reads them."""
    own, corpus = (TextProcessor.of(each, "source") for each in (model, languages_of(pairs)))
    return as_the_model_reads(own, corpus, {line_of(p.id): p.source for p in given}, raw_source)


def _writer(model: Languages, pairs: Languages) -> Callable[[list[str]], str]:
    """What writes a model's translation as the references are written."""
    own, corpus = (TextProcessor.of(each, "target") for each in (model, pairs))
    if corpus.tokenizer == "raw":
        return own.write
    return lambda tokens: to_text(as_the_corpus_has(own, corpus, tokens))


def import_outputs(
    given: Path, source: Path, pairs: Path, outputs: Path, text: Path, allowed: Sequence[Doubt] = ()
) -> None:
    """Take another toolkit's translations of a set.

    `given` has a line for each line of `source`. It is tokenised if the references are.
    """
    sources, lines, languages = read_lines(source), read_sentences(given), languages_of(pairs)
    require_equal_lengths({source: sources, given: lines})
    lengths = (list(map(len, side)) for side in (sources, lines))
    shift = shifted_lines(f"{source} and {given}", range(1, len(lines) + 1), *lengths)
    refuse_unless_allowed("shifted_lines", shift, allowed)
    if languages.tokenizer == "raw":
        texts = [normalized(line) for line in lines]
    else:
        texts = list(map(to_text, tokenize(lines, languages.tokenizer, languages.target, given)))
    rows = [Output(p.id, 0, texts[line_of(p.id) - 1], 0.0) for p in PAIRS.read(pairs)]
    OUTPUTS.write(outputs, rows, given=given)
    write_lines(text, (row.text for row in rows))
