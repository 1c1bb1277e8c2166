"""A user's folder: its config, and the workflow run in it."""

import os
import re
import subprocess
import sys
from argparse import ArgumentParser
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from groundmt.planning.checking.config_files import require_readable
from groundmt.runtime import InputError
from groundmt.settings.base import unknown
from groundmt.storage.files import print_lines

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds a copy of the workflow. An editable install does too, but that goes stale.
_ROOT = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parents[1]
WORKFLOW = _ROOT / "workflow"
_CONFIG = "config.yaml"
_MODEL_RULES = "train", "tune"
_KEEPING_MODELS = ["--omit-from", *_MODEL_RULES], ["--touch", "--until", *_MODEL_RULES]
"""Bring all that the models are made from up to date, and then record them as made from it."""


def write_config(folder: Path) -> Path:
    """Write the starter config into a folder, and return its path."""
    file = folder / _CONFIG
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
    """The arguments of `run`, `check` or `targets`, checked.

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

        own = known.directory / _CONFIG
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

    def for_snakemake(self, *first: str) -> list[str]:
        """All of Snakemake's arguments, after any further targets."""
        return [*first, *self.others, *self.options(), "--snakefile", str(WORKFLOW / "Snakefile")]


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
    """Say what the inputs hold, and how long a run with the same arguments would take."""
    from groundmt.cli.terminal import display, ending

    only_check = [*given.for_snakemake("check_corpus"), "--until", "check_corpus"]
    checked = display.run_with_display(only_check, given.directory, is_quiet=True)
    ending.stop_unless_done(checked, given.directory)
    planned = display.run_with_display(
        [*given.for_snakemake(), "--dry-run"], given.directory, is_quiet=True
    )
    with chdir(given.directory):
        print_lines(filter(None, [ending.forecast(planned)]))


def print_targets(given: Invocation) -> None:
    """List what `run` can be asked for."""
    from groundmt.cli.terminal.targets import list_targets

    files = _ROOT / _CONFIG, *map(Path, (*given.own_files, *given.files))
    print_lines(list_targets(list(files), given.settings))


def _profile(name: str) -> str:
    """The path of a workflow profile. Snakemake would ignore one that it cannot find."""
    ours = WORKFLOW / "profiles"
    for place in (Path(name), ours / name, _ROOT / name):
        if place.is_file() or any(place.glob("*.yaml")):
            return str(place.resolve())
    if name == "none":
        return name
    raise InputError(unknown("profile", name, (folder.name for folder in ours.iterdir())))
