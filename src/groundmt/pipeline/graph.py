"""The job graph, which is the only statement of what depends on what.

Snakemake builds it for the targets of a run, and gives up at a file that is not there. This reads
the same rules for any file, so that `check` can speak of the targets that cannot run too.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

Work = Literal["quick", "check", "training", "detection", "lasting"]
"""A `check` can find a fault in the user's files. The last three make what is costly to lose."""


@dataclass(frozen=True)
class Stage:
    """What a rule says of one job beyond its inputs and outputs. See `bridge/wiring.py`."""

    name: str
    work: Work
    also_reads: Callable[[], Sequence[str]]
    lacks: Callable[[], str | None]
    kept: Sequence[str]
    by_products: Sequence[str]
    before: Callable[[], None] | None
    warnings_file: str | None

    @property
    def is_costly(self) -> bool:
        """Whether the job's result takes long to make, or is a model."""
        return self.work not in ("quick", "check")


@dataclass(frozen=True, eq=False)
class Job:
    """One call of a stage."""

    stage: Stage
    wildcards: dict[str, str]
    inputs: list[str]
    outputs: list[str]


def has_stage(rule: Any) -> bool:
    """Whether a rule runs one of our stages. A target's does not, nor one of another workflow."""
    return {"stage", "settings", "command"} <= set(rule.params.keys())


class JobGraph:
    """The jobs of a Snakemake workflow, each worked out when a file of its is first asked about."""

    def __init__(self, workflow: Any) -> None:
        from snakemake.output_index import OutputIndex

        self._workflow, self._index = workflow, OutputIndex(workflow.rules)
        self._makers: dict[str, Job | None] = {}

    def files_of(self, target: str) -> list[str]:
        """The files that a target's name stands for."""
        return list(map(str, self._workflow.get_rule(target).expand_input({})[0]))

    def can_make(self, file: str) -> bool:
        """Whether any rule writes this file."""
        return bool(self._makers.get(file) or self._index.match_producers(file))

    def maker(self, file: str) -> Job | None:
        """The job that writes a file, if that is one of ours."""
        if file not in self._makers:
            self._makers[file] = None
            if rules := list(filter(has_stage, self._index.match_producers(file))):
                rule = max(rules)  # By `ruleorder`.
                job = self._job(rule, rule.get_wildcards(file))
                self._makers |= dict.fromkeys([file, *job.outputs], job)
        return self._makers[file]

    def behind(self, files: Iterable[str]) -> list[Job]:
        """The jobs that write these files, and all jobs that those need."""
        jobs, waiting = dict[Job, None](), list(files)
        for file in waiting:
            if (job := self.maker(file)) and job not in jobs:
                jobs[job] = None
                waiting += job.inputs
        return list(jobs)

    def absent(self, files: Iterable[str]) -> list[str]:
        """Which of these files are not there, and are written by no rule."""
        return [file for file in files if not (Path(file).exists() or self.can_make(file))]

    @staticmethod
    def _job(rule: Any, wildcards: dict[str, str]) -> Job:
        from snakemake.iocontainers import Wildcards

        inputs, outputs = rule.expand_input(wildcards)[0], rule.expand_output(wildcards)[0]
        stage = rule.params.stage(Wildcards(fromdict=wildcards))
        return Job(stage, wildcards, list(map(str, inputs)), list(map(str, outputs)))
