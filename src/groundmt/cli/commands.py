"""The `groundmt` command. Each subcommand imports what it needs, so that `--help` is quick."""

import json
import logging
import sys
from collections.abc import Iterable, Iterator, Sized
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from groundmt.errors import InputError
from groundmt.files import (
    arriving_lines,
    decode_lines,
    read_lines,
    require_equal_lengths,
    split_words,
)

if TYPE_CHECKING:
    from groundmt.corpus.translation import Translation
    from groundmt.model_folder import ModelCard
    from groundmt.vision.extractor import Extractor
    from groundmt.vision.store import Scene

app = typer.Typer(
    help="Translate, score and align text. Training runs through snakemake.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

_INPUT = "standard input"


@app.command()
def translate(
    model: Annotated[Path, Argument(help="A model folder.")],
    images: Annotated[
        Path | None, Option(help="A file that names each line's picture, relative to itself.")
    ] = None,
    features: Annotated[
        Path | None,
        Option(help="Stored objects (a file or folder) to use in place of the detector."),
    ] = None,
    nbest: Annotated[
        int | None,
        Option(min=1, max=1000, help="Write this many translations, as a Moses n-best list."),
    ] = None,
    trace: Annotated[
        bool, Option("--trace", help="Write each phrase-based derivation as a bracketed tree.")
    ] = False,
    force: Annotated[
        Path | None,
        Option(help="Score this file's translations with a neural system, as an n-best list."),
    ] = None,
    beam: Annotated[int | None, Option(min=1, max=1000, help="The beam size.")] = None,
    threads: Annotated[int, Option(min=1, help="Threads of a phrase-based system.")] = 1,
    device: Annotated[
        Literal["auto", "cpu", "cuda"], Option(help="Where a neural system runs.")
    ] = "auto",
) -> None:
    """Translate standard input, one sentence a line, written like the model's training text."""
    from groundmt.systems.system import open_system

    if sum(map(bool, (nbest, trace, force))) > 1:
        raise InputError("Give only one of --nbest, --trace and --force.")
    system = open_system(model, {"beam": beam} if beam else {}, threads, device)
    if bool(system.extractor) != bool(images or features):
        raise InputError(
            f"{model} looks at pictures: pass --images or --features."
            if system.extractor
            else f"{model} looks at no picture: leave out --images and --features."
        )
    batches = _standard_input(system.card)
    if trace:
        _print(system.trace(tokens) for batch in batches for tokens in batch)
        return
    results: Iterable[list[Translation]]
    if system.extractor or force:
        sentences = list(chain.from_iterable(batches))
        extractor = system.extractor
        scenes = _scenes(extractor, sentences, images, features) if extractor else None
        if force:
            targets = _given_translations(force, system.card, sentences)
            results = ([scored] for scored in system.force(sentences, scenes, targets))
        else:
            results = system.translate(sentences, scenes, nbest or 1)
    else:
        results = (
            found for batch in batches for found in system.translate(batch, None, nbest or 1)
        )
    if nbest is None and force is None:
        _print(best.text for best, *_ in results)
    else:
        _print(
            translation.nbest_line(number)
            for number, translations in enumerate(results)
            for translation in translations
        )


def _standard_input(card: "ModelCard") -> Iterator[list[list[str]]]:
    from groundmt.corpus.tokens import each_tokenized

    first_line = 1
    for batch in filter(None, arriving_lines(sys.stdin.fileno())):
        lines = decode_lines(batch, _INPUT, first_line)
        yield list(each_tokenized(lines, card.tokenizer, card.source, _INPUT, first_line))
        first_line += len(batch)


def _given_translations(file: Path, card: "ModelCard", sentences: Sized) -> list[list[str]]:
    from groundmt.corpus.tokens import tokenize

    lines = read_lines(file)
    require_equal_lengths({_INPUT: sentences, file: lines})
    return tokenize(lines, card.tokenizer, card.target, file)


def _scenes(
    extractor: "Extractor", sentences: list[list[str]], images: Path | None, features: Path | None
) -> "list[Scene]":
    from groundmt.corpus.pictures import read_image_list
    from groundmt.systems.scenes import detect_scenes, stored_scenes

    if images is None:
        assert features
        scenes = stored_scenes(extractor, None, features)
        require_equal_lengths({_INPUT: sentences, features: scenes})
        return scenes
    names = read_image_list(images)
    require_equal_lengths({_INPUT: sentences, images: names})
    if features:
        return stored_scenes(extractor, names, features)
    return detect_scenes(extractor, names, images.parent)


@app.command()
def score(
    hyp: Annotated[Path, Option(help="The translations, one a line.")],
    ref: Annotated[list[Path], Option(help="A reference file; repeat it for more.")],
    lang: Annotated[str, Option(help="The language's code, which picks BLEU's tokeniser.")],
    tokenize: Annotated[
        str | None,
        Option(help="BLEU's tokeniser: none (for tokenised text), 13a, intl, zh or char."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Print BLEU, chrF and TER from 0 to 100, with sacreBLEU's signatures."""
    from groundmt.metrics.scores import METRICS, corpus_score

    texts = {
        path: [" ".join(split_words(line)) for line in read_lines(path)] for path in (hyp, *ref)
    }
    require_equal_lengths(texts)
    if not texts[hyp]:
        raise InputError(f"{hyp} is empty, so there is nothing to score.")
    references = list(zip(*(texts[path] for path in ref), strict=True))
    results = {name: corpus_score(name, texts[hyp], references, tokenize, lang) for name in METRICS}
    if as_json:
        values = {name: result.value for name, result in results.items()}
        signatures = {name: result.signature for name, result in results.items()}
        _print([json.dumps({**values, "signatures": signatures})])
    else:
        _print(f"{METRICS[name]:5}{value:6.2f}  {sign}" for name, (value, sign) in results.items())


@app.command()
def align(
    source: Annotated[Path, Argument(help="Tokenised text, one sentence a line.")],
    target: Annotated[Path, Argument(help="Its translation, likewise.")],
) -> None:
    """Print each pair's word links as source-target, counting from 0."""
    from groundmt.alignment.aligner import align_words
    from groundmt.alignment.pharaoh import format_links
    from groundmt.corpus.tokens import tokenize
    from groundmt.settings.stages import AlignmentSettings

    sides = {
        path: tokenize(read_lines(path), "pretokenized", "", path) for path in (source, target)
    }
    require_equal_lengths(sides)
    _print(map(format_links, align_words(sides[source], sides[target], AlignmentSettings())))


def _print(lines: Iterable[str]) -> None:
    """In UTF-8, whatever the locale, and each as soon as it is ready."""
    for line in lines:
        sys.stdout.buffer.write(f"{line}\n".encode())
        sys.stdout.buffer.flush()


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("groundmt").setLevel(logging.INFO)
    try:
        app()
    except InputError as error:
        sys.exit(f"groundmt: {error}")
