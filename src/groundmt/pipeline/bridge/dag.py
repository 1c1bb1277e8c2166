"""Snakemake's graph of jobs, with `decisions.py` saying which of them run.

Snakemake itself goes by files' times, keeps an old output whose input is gone, and reruns all that
follows a job even if that job wrote the same again. It has no setting or plug-in for any of these,
so this is the one place that overrides its internals.
"""

import sys
from collections.abc import Iterator, Set
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import snakemake.api  # Snakemake's modules import each other, and load only if this is the first.
import snakemake.workflow
from snakemake.dag import DAG
from snakemake.exceptions import CyclicGraphException
from snakemake.io import strip_wildcard_constraints
from snakemake.jobs import Reason
from snakemake.logging import logger
from snakemake_interface_common.exceptions import WorkflowError

from groundmt.pipeline.bridge.decisions import Decisions, is_stage
from groundmt.pipeline.graph import JobGraph
from groundmt.runtime import InputError, first_few
from groundmt.settings.base import unknown

_TESTED_VERSIONS = ("9.27",)
_ALL_TARGETS = "`groundmt targets` lists them all."


class Hooks(Protocol):
    """What happens around a run. A module's `onstart` and `onsuccess` would not be called."""

    def planned(self, dag: "ContentDAG") -> None:
        """The graph is complete, and no job has started."""

    def ended(self) -> None:
        """The last job is over."""


def judge_by_content(hooks: Hooks) -> None:
    """Make Snakemake build its graph as a `ContentDAG`. Call this while the Snakefile is read."""
    if ".".join(snakemake.__version__.split(".")[:2]) not in _TESTED_VERSIONS:
        raise InputError(
            f"groundmt builds on Snakemake's internals, and is not tested with version "
            f"{snakemake.__version__}. Install Snakemake {' or '.join(_TESTED_VERSIONS)}."
        )

    def graph(workflow: Any, *arguments: Any, **options: Any) -> ContentDAG:
        dag = ContentDAG(workflow, *arguments, **options)
        dag.hooks, dag.decisions = hooks, Decisions(dag)
        return dag

    snakemake.workflow.DAG = graph


class _Reason(Reason):  # type: ignore[misc]
    """Why a stage runs. What Snakemake notes here of times and of its metadata does not count."""

    stale: str | None = None

    def __bool__(self) -> bool:
        causes = self.stale, self.forced, self.missing_output, self.updated_input_run
        return any(causes) and not self.finished

    def __str__(self) -> str:
        return self.stale or str(super().__str__())

    def get_names(self) -> Iterator[str]:
        yield from ["outputs are missing or stale"] if self.stale else super().get_names()


class ContentDAG(DAG):  # type: ignore[misc]
    """A graph that asks the ledger about each job: when planning, and again when its turn comes."""

    hooks: Hooks
    decisions: Decisions
    _checks: Set[Any] = frozenset()

    @cached_property
    def graph(self) -> JobGraph:
        """All jobs that the rules could make, whether or not this run needs them."""
        return JobGraph(self.workflow)

    def reason(self, job: Any) -> Any:
        if job not in self._reason and is_stage(job):
            self._reason[job] = _Reason()
        return self._reason[job]

    async def init(self, **options: Any) -> None:
        """Build the graph, or stop at a target that no rule makes, and name the nearest."""
        for target in self.targetfiles:
            if not (self.output_index.match_producers(target) or Path(target).exists()):
                names = [rule.name for rule in self.rules if not rule.has_wildcards()]
                if "/" in target:
                    files = (file for rule in self.rules for file in rule.products())
                    names = list(map(strip_wildcard_constraints, files))
                sys.exit(f"groundmt: {unknown('target', target, names)} {_ALL_TARGETS}")
        await super().init(**options)

    async def update(self, jobs: list[Any], file: str | None = None, **options: Any) -> Any:
        """Add the job that makes a file. After a circle, Snakemake would use the old file."""
        try:
            return await super().update(jobs, file, **options)
        except CyclicGraphException:
            if not any(map(is_stage, jobs)):
                raise
            sys.exit(
                f"The config takes {file} as an input, but it is also a result that needs this "
                "input. Copy it out of `results`, and name the copy."
            )

    async def update_(self, job: Any, **options: Any) -> None:
        """Add a job to the graph, or stop. Snakemake would leave it out, and keep its output."""
        if is_stage(job) and (absent := self.graph.absent(map(str, job.input))):
            sys.exit(str(InputError.of_absent_files([*absent, *self._all_absent_files()])))
        try:
            await super().update_(job, **options)
        except WorkflowError as error:
            sys.exit(str(error))

    def _all_absent_files(self) -> list[str]:
        named = (file for rule in self.targetrules for file in self.graph.files_of(rule.name))
        jobs = self.graph.behind([*named, *self.targetfiles])
        return self.graph.absent(file for job in jobs for file in job.inputs)

    async def update_needrun(self, **options: Any) -> None:
        """Mark the stale jobs. Snakemake adds the forced ones, and all that follows from both."""
        if self.workflow.is_main_process:  # A cluster's job reads the Snakefile too.
            running = set[Any]()
            for job in (job for level in self.toposorted() for job in level if is_stage(job)):
                if running.isdisjoint(self.dependencies[job]):
                    self.reason(job).stale = self.decisions.why_run(job)
                    if not self.reason(job).stale:
                        continue
                running.add(job)
            self.decisions.ledger.digests.save()
        await super().update_needrun(**options)

    async def postprocess(self, **options: Any) -> None:
        """Complete the graph. Snakemake asks for the initial check only before it runs jobs."""
        await super().postprocess(**options)
        if self.workflow.is_main_process and options.get("check_initial"):
            self.hooks.planned(self)
            if self._changes_files:
                self._checks = self._early_checks()
                await self._pass_over(waiting=set())

    @property
    def _changes_files(self) -> bool:
        return bool(self.workflow.is_main_process and not self.workflow.dryrun)

    def _early_checks(self) -> set[Any]:
        """The pending jobs that check the user's files, and wait for no costly job."""
        pending = list(filter(is_stage, self.needrun_jobs()))
        late = set(self.bfs(self.depending, *(j for j in pending if j.params.stage.is_costly)))
        return {job for job in pending if job.params.stage.work == "check"} - late

    @property
    def ready_jobs(self) -> set[Any]:
        """The jobs that may start. No costly one does until the user's files have been checked.

        An edge in the graph would do the same, but would make a training depend on a test set.
        """
        ready: set[Any] = super().ready_jobs
        if all(map(self.finished, self._checks)):
            return ready
        return {job for job in ready if not (is_stage(job) and job.params.stage.is_costly)}

    def register_running(self, jobs: set[Any]) -> None:
        """Take note of the jobs that are about to start, and so to lose their old outputs."""
        if self._changes_files and not self.workflow.touch:
            for job in filter(is_stage, (member for each in jobs for member in _members(each))):
                self.decisions.prepare(job)
        super().register_running(jobs)

    async def finish(self, job: Any, **options: Any) -> Any:
        """Record a job that has run, and pass over those that then need not."""
        if not self._changes_files:
            return await super().finish(job, **options)
        for member in _members(job):
            self.decisions.record(member)
        waiting = set(super().ready_jobs)
        result = await super().finish(job, **options)
        await self._pass_over(waiting)
        return result

    async def _pass_over(self, waiting: set[Any]) -> None:
        """Finish the ready jobs whose result is there after all. Those `waiting` have to run."""
        while arrived := super().ready_jobs - waiting:
            job = arrived.pop()
            if is_stage(job) and self.decisions.settle(job):
                kept = f"Keeping {job.output[0]}, which was made from the same inputs"
                logger.info(kept, extra={"passed_over": self.jobid(job)})
                super().register_running({job})
                await super().finish(job)
                self._len -= 1
            else:
                waiting.add(job)

    def cleanup_workdir(self) -> None:
        """End the run, and fail it if its results are already stale."""
        super().cleanup_workdir()
        self.hooks.ended()
        changed = self.decisions.ledger.changed_during_run()
        self.decisions.ledger.digests.save()
        if changed and not any(self.needrun_jobs()):
            sys.exit(
                f"These changed during the run, so its results are stale: {first_few(changed)}. "
                "Give the same command again."
            )

    async def check_output_mtime(self, *_: Any) -> None:
        """Accept any times. Snakemake would fail a job whose input is dated in the future."""


def _members(job: Any) -> list[Any]:
    return list(job) if job.is_group() else [job]
