"""The `groundmt` command. Each subcommand imports what it needs, so that `--help` is quick."""

import logging
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import groundmt
from groundmt.runtime import InputError
from groundmt.runtime.version import VERSION
from groundmt.storage.files import print_lines, require_equal_lengths

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Model = Annotated[Path, Argument(help="A model folder.")]
Device = Annotated[Literal["auto", "cpu", "cuda"], Option(help="Where a network runs.")]
_IMAGES = "A file that names each line's picture, relative to itself."
_PASSED_ON = {"allow_extra_args": True, "ignore_unknown_options": True}


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print_lines([f"groundmt {VERSION}"])
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Train translation systems on a corpus, and translate, score and align text."""


@app.command()
def init(folder: Annotated[Path, Argument(help="A folder for the config and results.")]) -> None:
    """Write a config for a corpus of your own."""
    from groundmt.cli.project import write_config

    config = write_config(folder)
    print_lines([f"Edit {config}. Then run `groundmt check` and `groundmt run` there."])


@app.command(context_settings=_PASSED_ON)
def check(context: typer.Context) -> None:
    """Read the config and every input, and say what they hold and what a run has to do.

    It takes the arguments of `run`.
    """
    from groundmt.cli.project import Invocation, check_workflow

    check_workflow(Invocation.parse(context.args))


@app.command(context_settings=_PASSED_ON)
def targets(context: typer.Context) -> None:
    """List what `run` can build. It takes the arguments of `run`."""
    from groundmt.cli.project import Invocation, print_targets

    print_targets(Invocation.parse(context.args))


@app.command(context_settings=_PASSED_ON)
def run(context: typer.Context) -> None:
    """Run the workflow in this folder. Targets and all other arguments go to Snakemake.

    --verbose shows Snakemake's own output in place of the display.

    After an upgrade, --keep-models keeps the trained models that would be made again.
    """
    from groundmt.cli.project import Invocation, run_workflow

    run_workflow(Invocation.parse(context.args))


@app.command(context_settings=_PASSED_ON)
def clean(
    context: typer.Context,
    yes: Annotated[bool, Option("--yes", help="Remove what is listed.")] = False,
) -> None:
    """List the results that were set aside, and those that the config can no longer make.

    It takes the arguments of `run`.
    """
    from groundmt.cli.project import Invocation, clean_folder

    clean_folder(Invocation.parse(context.args), removes=yes)


@app.command()
def translate(
    model: Model,
    images: Annotated[Path | None, Option(help=_IMAGES)] = None,
    features: Annotated[
        Path | None, Option(help="Stored objects, in place of the detector.")
    ] = None,
    nbest: Annotated[int | None, Option(min=1, max=1000, help="Write a Moses n-best list.")] = None,
    trace: Annotated[bool, Option("--trace", help="Write phrase-based derivations.")] = False,
    force: Annotated[
        Path | None, Option(help="Score this file's translations (neural only).")
    ] = None,
    detokenize: Annotated[
        bool, Option("--detokenize", help="Write an n-best list as text, and not as tokens.")
    ] = False,
    protect: Annotated[
        bool, Option(help="Copy addresses, markup, numbers and the like in raw text.")
    ] = True,
    beam: Annotated[int | None, Option(min=1, max=1000, help="The beam size.")] = None,
    threads: Annotated[int, Option(min=1, help="Threads of a phrase-based system.")] = 1,
    device: Device = "auto",
    degrade: Annotated[bool, Option("--degrade", help="Mask words as in training.")] = False,
    tags: Annotated[bool, Option("--tags", help="Read <people> and the like as masks.")] = False,
    trust_code: Annotated[
        bool, Option("--trust-code", help="Run the fusion layer that the folder holds.")
    ] = False,
) -> None:
    """Translate standard input, one sentence a line, written like the model's training text."""
    from groundmt.cli import forcing, stream

    if sum(map(bool, (nbest, trace, force))) > 1:
        raise InputError("Give only one of --nbest, --trace and --force.")
    opened = groundmt.load(
        model, beam=beam, threads=threads, device=device, trust_code=trust_code, protect=protect
    )
    batches = stream.batches(opened, images, features, degrade, tags)
    if trace:
        print_lines(opened.lines.trace(tokens) for batch in batches for tokens in batch.sentences)
    elif force:
        print_lines(forcing.forced(opened, batches, force, detokenize))
    else:
        print_lines(stream.translated(opened, batches, nbest, detokenize))


@app.command()
def info(model: Model) -> None:
    """Print how a model was made: its settings, seed, data and versions."""
    from groundmt.cli.info import describe_model

    print_lines([describe_model(model)])


@app.command()
def detect(
    model: Model,
    images: Annotated[Path, Option(help=_IMAGES)],
    output: Annotated[Path, Option(help="The Parquet file to write.")],
    use_conda: Annotated[
        bool, Option("--use-conda", help="Run detectron2 in the workflow's conda environment.")
    ] = False,
    weights: Annotated[
        Path | None, Option(help="The workflow's detectron2.safetensors, if not the model zoo's.")
    ] = None,
    device: Device = "auto",
) -> None:
    """Find objects as a model's training did, for `translate --features`."""
    from groundmt.cli.detection import detect_for_model

    detect_for_model(model, images, output, use_conda, weights, device)


@app.command()
def score(
    hyp: Annotated[Path, Option(help="The translations, one a line.")],
    ref: Annotated[list[Path], Option(help="A reference file; repeat it for more.")],
    lang: Annotated[str, Option(help="The language's code, which picks BLEU's tokeniser.")],
    tokenize: Annotated[
        str | None,
        Option(help="BLEU's tokeniser: none (for tokenised text), 13a, intl, zh or char."),
    ] = None,
    meteor_data: Annotated[
        Path | None, Option(help="Meteor's folder of function words, or one file of them.")
    ] = None,
    meteor_jar: Annotated[
        Path | None, Option(help="A Meteor 1.5 jar, to run in place of our own Meteor.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Print BLEU, chrF, TER and Meteor from 0 to 100, each with its signature."""
    from groundmt.scoring import files
    from groundmt.scoring.settings import MeteorSettings

    data, jar = (str(path) if path else None for path in (meteor_data, meteor_jar))
    results = files.score_files(hyp, ref, lang, tokenize, MeteorSettings(data=data, jar=jar))
    print_lines([files.as_json(results)] if as_json else files.as_lines(results))


@app.command()
def align(
    source: Annotated[Path, Argument(help="Tokenised text, one sentence a line.")],
    target: Annotated[Path, Argument(help="Its translation, likewise.")],
) -> None:
    """Print each pair's word links as source-target, counting from 0."""
    from groundmt.alignment.aligner import align_words
    from groundmt.alignment.pharaoh import format_links
    from groundmt.alignment.settings import AlignmentSettings
    from groundmt.corpus.sentence_files import read_sentences
    from groundmt.corpus.text.tokenizers import tokenize

    sides = {
        path: tokenize(read_sentences(path), "pretokenized", "", path) for path in (source, target)
    }
    require_equal_lengths(sides)
    print_lines(map(format_links, align_words(sides[source], sides[target], AlignmentSettings())))


def main() -> None:
    """Run a command, and show a user's mistake as a message with no traceback."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("groundmt").setLevel(logging.INFO)
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"groundmt: {error}")
