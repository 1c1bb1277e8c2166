"""Turns a rule into a call of a stage function.

The rule's named inputs and outputs become the function's arguments of the same names, so a stage
knows nothing of Snakemake. Files named `watched` only decide when the job runs, and are not passed.
"""

import json
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from groundmt.pipeline.graph import Stage, Work
from groundmt.storage.paths import HUB_NOTES

RUN = "{params.command} {params.settings:q} {log:q}"
"""The shell command of every rule."""

_LAUNCHER = Path(__file__).with_name("launch.py")
# By default glibc hands each large tensor back to the system, and faults it in again next step.
# Its caches of small blocks would pin the gaps between them, so that the heap kept growing.
_MALLOC = ("mmap_max=0", "trim_threshold=1000000000", "hugetlb=1", "tcache_count=0", "mxfast=0")
JOB_ENVIRONMENT = {"GLIBC_TUNABLES": ":".join(f"glibc.malloc.{option}" for option in _MALLOC)}


def stage_params(workflow: Any, device: str) -> Callable[..., dict[str, Callable[..., object]]]:
    """The function with which rules make their `params`."""
    methods = {method.name for method in workflow.deployment_settings.deployment_method}
    return partial(_params, "python" if "CONDA" in methods else sys.executable, device)


def _params(
    python: str,
    device: str,
    stage: str,
    /,
    *,
    revision: int,
    work: Work = "quick",
    lacks: Callable[[], str | None] = lambda: None,
    unwatched: Mapping[str, object] | None = None,
    also_reads: Callable[[Any], Sequence[str]] | None = None,
    before: Callable[[], None] | None = None,
    warnings_to: Callable[[Any], str] | None = None,
    kept: Sequence[str] = (),
    by_products: Sequence[str] = (),
    outside_conda: Callable[[Any], bool] = lambda _: False,
    **arguments: object,
) -> dict[str, Callable[..., object]]:
    """Call `stage` ("module:function") with these arguments: values, or functions of wildcards.

    No edit to code is noticed: raise `revision` whenever a change alters what the stage writes.

    - `work` says whether the job checks the user's files, or makes what is costly to lose.
    - `lacks` says what the user must still provide beside the inputs, if anything.
    - `unwatched` arguments are passed too, but a change in them reruns nothing.
    - `also_reads` lists further files of the user's, such as pictures, whose content counts.
    - `before` is called just before Snakemake deletes the job's old outputs.
    - `warnings_to` names a file for the warnings of all earlier jobs. It is passed as `warnings`.
    - `kept` are files that the stage writes and reads again, which Snakemake must not delete.
    - `by_products` names the outputs that are not worth a rerun unless something asks for them.
    - `outside_conda` says whether a job runs the user's code, with the user's own libraries.
    """

    def values(given: Mapping[str, object], wildcards: Any) -> object:
        found = {name: each(wildcards) if callable(each) else each for name, each in given.items()}
        return to_jsonable_python(found)

    def settings(wildcards: Any) -> str:
        call = {"revision": revision, "arguments": values(arguments, wildcards)}
        return json.dumps(call, sort_keys=True)

    def described(wildcards: Any) -> Stage:
        return Stage(
            name=stage.partition(":")[2],
            work=work,
            also_reads=partial(also_reads, wildcards) if also_reads else tuple,
            lacks=lacks,
            kept=kept,
            by_products=by_products,
            before=before,
            warnings_file=warnings_to(wildcards) if warnings_to else None,
        )

    # None of this is in `settings`, so moved code or a new device or thread count reruns nothing.
    def command(wildcards: Any, input: Any, output: Any, threads: int, resources: Any) -> str:
        context = {"input": _named(input), "output": _named(output), "threads": threads}
        further = {**(unwatched or {}), **({"warnings": warnings_to} if warnings_to else {})}
        context["stage"], context["unwatched"] = stage, values(further, wildcards)
        context["hub_notes"] = [file for file in input if file.startswith(HUB_NOTES)]
        if resources.get("gpu_shares"):
            context["device"] = device
        variables = map("=".join, JOB_ENVIRONMENT.items())
        own = sys.executable if outside_conda(wildcards) else python
        return shlex.join(["env", *variables, own, "-I", str(_LAUNCHER), json.dumps(context)])

    return {"settings": settings, "stage": described, "command": command}


def _named(files: Any) -> dict[str, Any]:
    """A job's files by name. One that it does not need is [], and the stage's default stands."""
    return {name: paths for name, paths in files.items() if paths and name != "watched"}
