"""A user's folder: its config, and the workflow run in it."""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import NoReturn

from groundmt.runtime.errors import InputError
from groundmt.settings.base import unknown

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds a copy of the workflow. An editable install does too, but that goes stale.
_ROOT = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parents[1]
WORKFLOW = _ROOT / "workflow"
_CONFIG = "config.yaml"


def write_config(folder: Path) -> Path:
    file = folder / _CONFIG
    if file.exists():
        raise InputError(f"{file} is there already. Edit it, or name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    file.write_bytes(Path(__file__).with_name("starter.yaml").read_bytes())
    return file


def snakemake_command(snakefile: Path, *arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(snakefile), *arguments]


def run_workflow(arguments: list[str]) -> NoReturn:
    """Snakemake keeps only the last of a repeated flag, so those that take lists are joined."""
    parser = ArgumentParser("groundmt run", add_help=False, allow_abbrev=False)
    parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", default=[])
    parser.add_argument("--workflow-profile")
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    known, others = parser.parse_known_args(arguments)

    own = known.directory / _CONFIG
    if files := [str(own)] * own.exists() + known.configfile:
        others += ["--configfile", *files]
    elif not known.config:
        raise InputError(
            f"There is no {own}. Write one with `groundmt init .`, "
            "or run the demo with `--config corpus=demo`."
        )
    if known.config:
        others += ["--config", *known.config]
    if known.workflow_profile:
        others += ["--workflow-profile", _profile(known.workflow_profile)]
    command = snakemake_command(
        WORKFLOW / "Snakefile", *others, "--directory", str(known.directory)
    )
    os.execv(command[0], command)


def _profile(name: str) -> str:
    """Snakemake would run without a profile that it cannot find."""
    ours = WORKFLOW / "profiles"
    for place in (Path(name), ours / name, _ROOT / name):
        if place.is_file() or any(place.glob("*.yaml")):
            return str(place.resolve())
    if name == "none":
        return name
    raise InputError(unknown("profile", name, (folder.name for folder in ours.iterdir())))
