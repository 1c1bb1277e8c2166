"""Turns a rule into a call of a stage function.

The rule's named inputs and outputs become the function's arguments of the same names, so a stage
knows nothing of Snakemake. Files named `watched` are for Snakemake alone, and are not passed.
"""

import atexit
import json
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from groundmt.cli.gpus import limit_gpu_jobs
from groundmt.planning.config import Config
from groundmt.planning.plan import Plan
from groundmt.runtime import InputError
from groundmt.runtime.folder_lock import claim_folder, stop_if_superseded

RUN = "{params.command} {params.settings:q} {log:q}"
"""The shell command of every rule."""

_LAUNCHER = Path(__file__).with_name("launch.py")
# By default glibc hands each large tensor back to the system, and faults it in again next step.
# Its caches of small blocks would pin the gaps between them, so that the heap kept growing.
_MALLOC = ("mmap_max=0", "trim_threshold=1000000000", "hugetlb=1", "tcache_count=0", "mxfast=0")
JOB_ENVIRONMENT = {"GLIBC_TUNABLES": ":".join(f"glibc.malloc.{option}" for option in _MALLOC)}


def load_plan(config: Mapping[str, Any]) -> Plan:
    """Check the config and make the plan, or end with the user's message."""
    # A cluster's job reads the Snakefile too, and would then clear the way for its outputs.
    stop_if_superseded()
    with _ending_on_error():
        return Plan(Config.parse(config))


def start_run(workflow: Any, plan: Plan) -> None:
    """Take the working folder, limit the GPU jobs, and warn of a long detection."""
    with _ending_on_error():
        claim_folder()
    limit_gpu_jobs(workflow, plan.device)
    _announce_detection(workflow, plan)


def announce_after_dry_run(workflow: Any, plan: Plan) -> None:
    """Give a dry run the warning of a long detection too. It has no start to hook."""

    def announce() -> None:
        if workflow.dryrun:  # Not yet known while the Snakefile is read.
            _announce_detection(workflow, plan)

    atexit.register(announce)


def _announce_detection(workflow: Any, plan: Plan) -> None:
    """Say what the run's detection will cost, if that is much."""
    if workflow.dag is None or plan.device == "cuda":
        return
    jobs = workflow.dag.needrun_jobs(exclude_finished=False)
    shards = (job.wildcards for job in jobs if job.name == "detect")
    if notice := plan.objects.cost_notice((shard.extractor, shard.split) for shard in shards):
        print(notice, file=sys.stderr)


@contextmanager
def _ending_on_error() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        sys.exit(str(error))


def stage_params(workflow: Any, device: str) -> Callable[..., dict[str, Callable[..., str]]]:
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
    watched: object = None,
    unwatched: Mapping[str, object] | None = None,
    **arguments: object,
) -> dict[str, Callable[..., str]]:
    """Call `stage` ("module:function") with these arguments: values, or functions of wildcards.

    Snakemake sees no edit to imported code: raise `revision` whenever a change alters what the
    stage writes. A change in `watched` also reruns the rule. The arguments in `unwatched` are
    passed too, but a change in them reruns nothing.
    """

    def value(given: object, wildcards: Any) -> object:
        return to_jsonable_python(given(wildcards) if callable(given) else given)

    def values(given: Mapping[str, object], wildcards: Any) -> dict[str, object]:
        return {name: value(each, wildcards) for name, each in given.items()}

    # Snakemake notices a changed param only if it is plain data, made from the wildcards alone.
    def settings(wildcards: Any) -> str:
        call = {"revision": revision, "watched": value(watched, wildcards)}
        call["arguments"] = values(arguments, wildcards)
        return json.dumps(call, sort_keys=True)

    # For the same reason, moved code or a new interpreter, device or thread count reruns nothing.
    def command(wildcards: Any, input: Any, output: Any, threads: int, resources: Any) -> str:
        context = {"input": _named(input), "output": _named(output), "threads": threads}
        context["stage"], context["unwatched"] = stage, values(unwatched or {}, wildcards)
        if resources.get("gpu_shares"):
            context["device"] = device
        variables = map("=".join, JOB_ENVIRONMENT.items())
        return shlex.join(["env", *variables, python, "-I", str(_LAUNCHER), json.dumps(context)])

    return {"settings": settings, "command": command}


def _named(files: Any) -> dict[str, Any]:
    """A job's files by name. One that it does not need is [], and the stage's default stands."""
    return {name: paths for name, paths in files.items() if paths and name != "watched"}
