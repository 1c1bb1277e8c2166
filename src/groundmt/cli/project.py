"""A user's folder: its config, and the workflow run in it."""

import os
import re
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import NoReturn

from groundmt.planning.checking.config_files import require_readable
from groundmt.runtime import InputError
from groundmt.settings.base import unknown

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds a copy of the workflow. An editable install does too, but that goes stale.
_ROOT = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parents[1]
WORKFLOW = _ROOT / "workflow"
_CONFIG = "config.yaml"
_MODEL_RULES = "train", "tune"


def write_config(folder: Path) -> Path:
    """Write the starter config into a folder, and return its path."""
    file = folder / _CONFIG
    if file.exists():
        raise InputError(f"{file} is there already. Edit it, or name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    file.write_bytes(Path(__file__).with_name("starter.yaml").read_bytes())
    return file


def snakemake_command(snakefile: Path, *arguments: str) -> list[str]:
    """The command that runs Snakemake with this Python."""
    return [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(snakefile), *arguments]


def run_workflow(arguments: list[str]) -> NoReturn:
    """Replace this process by Snakemake, running the workflow in the user's folder.

    Snakemake keeps only the last of a repeated flag, so those that take lists are joined.
    """
    parser = ArgumentParser("groundmt run", add_help=False, allow_abbrev=False)
    parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", default=[])
    parser.add_argument("--workflow-profile")
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    parser.add_argument("--keep-models", action="store_true")
    known, others = parser.parse_known_args(arguments)

    own = known.directory / _CONFIG
    files = [str(own), *known.configfile] if own.exists() else known.configfile
    for file in files:
        require_readable(Path(file))
    if files:
        others += ["--configfile", *files]
    elif not known.config:
        raise InputError(
            f"There is no {own}. Write one with `groundmt init .`, "
            "or run the demo with `--config corpus=demo`."
        )
    for entry in known.config:
        if not re.match(r"[A-Za-z_][\w-]*\w\s*=", entry):
            raise InputError(f"--config takes key=value, not '{entry}'. Put targets before it.")
    if known.config:
        others += ["--config", *known.config]
    if known.workflow_profile:
        others += ["--workflow-profile", _profile(known.workflow_profile)]
    others += ["--directory", str(known.directory)]
    command = snakemake_command(WORKFLOW / "Snakefile", *others)
    if known.keep_models:
        _keep_models(command)
    os.execv(command[0], command)


def _keep_models(command: list[str]) -> None:
    """Bring all that the models are made from up to date, and then record them as made from it."""
    for step in (["--omit-from", *_MODEL_RULES], ["--touch", "--until", *_MODEL_RULES]):
        if status := subprocess.call([*command, *step]):
            sys.exit(status)


def _profile(name: str) -> str:
    """The path of a workflow profile. Snakemake would ignore one that it cannot find."""
    ours = WORKFLOW / "profiles"
    for place in (Path(name), ours / name, _ROOT / name):
        if place.is_file() or any(place.glob("*.yaml")):
            return str(place.resolve())
    if name == "none":
        return name
    raise InputError(unknown("profile", name, (folder.name for folder in ours.iterdir())))
