"""A user's folder: its config, and the workflow run in it."""

import os
import re
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from groundmt.config.files import CONFIG_FILE, PROJECT, require_readable
from groundmt.runtime import InputError
from groundmt.settings.base import unknown
from groundmt.storage.files import print_lines

WORKFLOW = PROJECT / "workflow"
_MODEL_RULES = "train", "tune", "start_filler", "finish_filler"
_KEEPING_MODELS = ["--omit-from", *_MODEL_RULES], ["--touch", "--until", *_MODEL_RULES]
"""Bring all that the models are made from up to date, and then record them as made from it."""


def write_config(folder: Path) -> Path:
    """Write the starter config into a folder, and return its path."""
    file = folder / CONFIG_FILE
    if file.exists():
        raise InputError(f"{file} is there already. Edit it, or name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    file.write_bytes(Path(__file__).with_name("starter.yaml").read_bytes())
    return file


def snakemake_command(*arguments: str) -> list[str]:
    """The command that runs Snakemake with this Python."""
    return [sys.executable, "-P", "-m", "snakemake", *arguments]


@dataclass(frozen=True)
class Invocation:
    """The arguments of `run`, `check`, `clean` or `targets`, checked.

    Snakemake keeps only the last of a repeated flag, so those that take lists are joined.
    """

    directory: Path
    own_files: list[str]
    """The folder's own config, if it has one."""
    files: list[str]
    settings: list[str]
    profile: str | None
    others: list[str]
    """Targets, and flags that go to Snakemake as they are."""
    keeps_models: bool
    is_verbose: bool

    @classmethod
    def parse(cls, arguments: list[str]) -> Self:
        """Read the arguments, and refuse a config that Snakemake would stumble on."""
        parser = ArgumentParser("groundmt run", add_help=False, allow_abbrev=False)
        parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
        parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", default=[])
        parser.add_argument("--workflow-profile")
        parser.add_argument("--directory", "-d", type=Path, default=Path())
        parser.add_argument("--keep-models", action="store_true")
        parser.add_argument("--verbose", action="store_true")
        known, others = parser.parse_known_args(arguments)

        own = known.directory / CONFIG_FILE
        own_files = [str(own)] if own.exists() else []
        for file in (*own_files, *known.configfile):
            require_readable(Path(file))
        if not (own_files or known.configfile or known.config):
            raise InputError(
                f"There is no {own}. Write one with `groundmt init .`, "
                "or run the demo with `--config corpus=demo`."
            )
        for entry in known.config:
            if not re.match(r"[A-Za-z_][\w-]*\w\s*=", entry):
                raise InputError(f"--config takes key=value, not '{entry}'. Put targets before it.")
        profile = _profile(known.workflow_profile) if known.workflow_profile else None
        config = own_files, known.configfile, known.config
        return cls(known.directory, *config, profile, others, known.keep_models, known.verbose)

    def options(self, with_own_config: bool = True) -> list[str]:
        """The flags that choose the config, the profile and the folder."""
        flags = {
            "--configfile": [*(self.own_files if with_own_config else []), *self.files],
            "--config": self.settings,
            "--workflow-profile": [self.profile] if self.profile else [],
            "--directory": [] if self.directory == Path() else [str(self.directory)],
        }
        return [word for flag, values in flags.items() if values for word in (flag, *values)]

    @contextmanager
    def workflow(self) -> Iterator[Any]:
        """Read the Snakefile with this config, and stay in the working folder. No job runs."""
        from snakemake import api, cli
        from snakemake.settings import types

        files = [Path(file).resolve() for file in (*self.own_files, *self.files)]
        config = types.ConfigSettings(config=cli.parse_config(self.settings), configfiles=files)
        with api.SnakemakeApi(types.OutputSettings(quiet={types.Quietness.ALL})) as snakemake:
            cores, snakefile = types.ResourceSettings(cores=1), WORKFLOW / "Snakefile"
            yield snakemake.workflow(
                cores, config, snakefile=snakefile, workdir=self.directory
            )._workflow

    def for_snakemake(self) -> list[str]:
        """All of Snakemake's arguments."""
        return [*self.others, *self.options(), "--snakefile", str(WORKFLOW / "Snakefile")]


def run_workflow(given: Invocation) -> None:
    """Run the workflow in the user's folder, and end with its tables."""
    from groundmt.cli.terminal import display, ending

    steps = [[*given.for_snakemake(), *step] for step in _KEEPING_MODELS if given.keeps_models]
    if given.is_verbose or display.is_declined(given.for_snakemake()):
        for step in steps:
            if status := subprocess.call(snakemake_command(*step)):
                sys.exit(status)
        os.execv(sys.executable, snakemake_command(*given.for_snakemake()))

    for step in (*steps, given.for_snakemake()):
        run = display.run_with_display(step, given.directory)
        ending.stop_unless_done(run, given.directory)
    in_conda = ["--use-conda"] if "--use-conda" in given.others else []
    ending.show_results(run, given.directory, [*in_conda, *given.options(with_own_config=False)])


def check_workflow(given: Invocation) -> None:
    """Say what the inputs hold, which targets can run, and what a run would have to do."""
    from groundmt.cli.terminal import display, ending
    from groundmt.config.mistakes import refuse
    from groundmt.pipeline.bridge.hooks import mistakes_of
    from groundmt.pipeline.checking.description import describe_corpus
    from groundmt.pipeline.checking.readiness import Readiness
    from groundmt.pipeline.graph import JobGraph

    with given.workflow() as workflow:
        plan = workflow.globals["plan"]
        refuse(mistakes_of(workflow, plan, workflow.config))
        readiness = Readiness(plan, JobGraph(workflow))
        files_for_later = readiness.require_files()
        files = [job.outputs[0] for job in readiness.checks]

    checked = display.run_with_display(given.for_snakemake(), given.directory, True, targets=files)
    ending.stop_unless_done(checked, given.directory)
    with chdir(given.directory):
        describe_corpus(plan, readiness)
    planning = [*given.for_snakemake(), "--dry-run"]
    planned = display.run_with_display(planning, given.directory, is_quiet=True)
    if planned.status and not files_for_later:  # Their absence has been reported, and is no fault.
        ending.stop_unless_done(planned, given.directory)
    if outline := planned.outline:
        trainings, pictures = outline.to_do("training"), outline.pictures_to_detect().total()
        work = (
            f"A run has at most {len(outline.pending):,} jobs to do. Trainings and tunings: "
            f"{len(trainings):,}. Pictures to detect: {pictures:,}."
        )
        print_lines([work if outline.pending else "All is up to date."])


def clean_folder(given: Invocation, removes: bool) -> None:
    """List the results that the config no longer needs, and remove them if that is asked for."""
    from groundmt.pipeline.freshness.leftovers import find_leftovers, in_megabytes, remove, size_of
    from groundmt.pipeline.graph import JobGraph
    from groundmt.runtime.folder_lock import claim_folder

    with given.workflow() as workflow:
        if removes:
            claim_folder()
        plan = workflow.globals["plan"]
        spare = find_leftovers(plan, JobGraph(workflow))
        for place, reason, files in spare:
            size = in_megabytes(size_of(files))
            print_lines([f"{size:>12}  {reason:<9}  {given.directory / place}"])
        total = in_megabytes(size_of(file for each in spare for file in each.files))
        if removes:
            remove(spare, Path(plan.paths.root))
    ending = f"Removed {total}." if removes else f"{total} in all. Pass --yes to remove these."
    print_lines([ending if spare else "Nothing is set aside or orphaned."])


def print_targets(given: Invocation) -> None:
    """List what `run` can be asked for."""
    with given.workflow() as workflow:
        corpus = workflow.globals["plan"].corpus
    targets = {
        "report": f"One HTML page with examples, curves and {', '.join(corpus.report.tables)}"
    }
    targets |= {name: f"A table of {', '.join(t.systems)}" for name, t in corpus.tables.items()}
    targets = {"compare": f"{targets.pop('compare')} (the default)", **targets}
    width = max(map(len, targets))
    print_lines(f"{name:<{width}}  {text}" for name, text in targets.items())
    print_lines(["A path under results/ is a target too. `groundmt check` says which can run."])


def _profile(name: str) -> str:
    """The path of a workflow profile. Snakemake would ignore one that it cannot find."""
    ours = WORKFLOW / "profiles"
    for place in (Path(name), ours / name, PROJECT / name):
        if place.is_file() or any(place.glob("*.yaml")):
            return str(place.resolve())
    if name == "none":
        return name
    raise InputError(unknown("profile", name, (folder.name for folder in ours.iterdir())))
