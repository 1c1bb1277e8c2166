"""What stops a run before its first job. Each guard is given the run's jobs from the job graph."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from groundmt.config.mistakes import Mistake
from groundmt.corpus.mixtures.mixture import BACKWARDS
from groundmt.pipeline.graph import Job
from groundmt.pipeline.plans.plan import Plan
from groundmt.runtime import InputError
from groundmt.storage.paths import existing, in_path, set_aside_of


def touches(mistake: Mistake, jobs: Sequence[Job]) -> bool:
    """Whether a mistake is in a part of the config that one of the jobs is made from."""
    if not mistake.subject:
        return True
    wildcard, name = mistake.subject
    spellings = {name, in_path(name), in_path(name + BACKWARDS)}
    return any(job.wildcards.get(wildcard) in spellings for job in jobs)


def users_results(plan: Plan, jobs: Sequence[Job]) -> dict[Path, str]:
    """The corpus's results that the user gives as inputs: each one's real place and spelling.

    They are what the jobs read and none of them writes, and what any system of the config names.
    """
    read = {file for job in jobs for file in job.inputs}
    read -= {file for job in jobs for file in job.outputs}
    # These may be all of a corpus's pictures, so their folders stand for them.
    read |= {os.path.dirname(file) for job in jobs for file in job.stage.also_reads()}  # noqa: PTH120
    patterns = (pattern for system in plan.systems.values() for pattern in system.named_paths())
    named = (file for pattern in patterns for file in existing(pattern))
    places = {Path(file).resolve(): file for file in sorted({*read, *named})}
    results = Path(plan.paths.root).resolve()
    return {place: name for place, name in places.items() if place.is_relative_to(results)}


def find_within(place: Path, files: dict[Path, str]) -> str | None:
    """The spelling of one of these files that is this file or folder, or lies in it."""
    real = place.resolve()
    return next((files[file] for file in files if file.is_relative_to(real)), None)


def refuse_overwriting(plan: Plan, jobs: Sequence[Job], pending: Iterable[Job]) -> None:
    """Refuse a run in which a job would replace something that the user gives as an input."""
    # A version that was set aside may be brought back, and so moved.
    places = (file for job in pending for file in (*job.outputs, set_aside_of(job.outputs[0])))
    outputs = list(filter(Path.exists, map(Path, places)))
    given = users_results(plan, jobs) if outputs else {}
    for output in outputs:
        if name := find_within(output, given):
            raise InputError(
                f"The config takes {name} as an input, but this run may replace {output}. "
                "Copy it out of `results`, and name the copy."
            )
