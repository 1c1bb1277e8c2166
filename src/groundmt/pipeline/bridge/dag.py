"""Snakemake's graph of jobs, with `pipeline.freshness.ledger` deciding which of them run.

Snakemake itself goes by files' times, keeps an old output whose input is gone, and reruns all that
follows a job even if that job wrote the same again. It has no setting or plug-in for any of these,
so this is the one place that overrides its internals.
"""

import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import snakemake.api  # Snakemake's modules import each other, and load only if this is the first.
import snakemake.workflow
from snakemake.dag import DAG
from snakemake.io import strip_wildcard_constraints
from snakemake.jobs import Reason
from snakemake.logging import logger
from snakemake_interface_common.exceptions import WorkflowError

from groundmt.pipeline.freshness.ledger import Ledger, PlannedJob
from groundmt.pipeline.graph import JobGraph, has_stage
from groundmt.runtime import InputError, first_few
from groundmt.settings.base import unknown

_TESTED_VERSIONS = ("9.27",)
_ALL_TARGETS = "`groundmt targets` lists them all."


class Hooks(Protocol):
    """What happens around a run. A module's `onstart` and `onsuccess` would not be called."""

    def planned(self, dag: "ContentDAG") -> None:
        """The graph is complete, and no job has started."""


def judge_by_content(hooks: Hooks) -> None:
    """Make Snakemake build its graph as a `ContentDAG`. Call this while the Snakefile is read."""
    if ".".join(snakemake.__version__.split(".")[:2]) not in _TESTED_VERSIONS:
        raise InputError(
            f"groundmt builds on Snakemake's internals, and is not tested with version "
            f"{snakemake.__version__}. Install Snakemake {' or '.join(_TESTED_VERSIONS)}."
        )

    def graph(workflow: Any, *arguments: Any, **options: Any) -> ContentDAG:
        dag = ContentDAG(workflow, *arguments, **options)
        dag.hooks = hooks
        return dag

    snakemake.workflow.DAG = graph


def _is_stage(job: Any) -> bool:
    """Whether a job writes files with one of our stages. Any other is left to Snakemake."""
    return not job.is_group() and bool(job.output) and has_stage(job.rule)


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

    @cached_property
    def ledger(self) -> Ledger:
        """The records of this folder's jobs."""
        return Ledger()

    @cached_property
    def graph(self) -> JobGraph:
        """All jobs that the rules could make, whether or not this run needs them."""
        return JobGraph(self.workflow)

    def reason(self, job: Any) -> Any:
        if job not in self._reason and _is_stage(job):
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

    async def update_(self, job: Any, **options: Any) -> None:
        """Add a job to the graph, or stop. Snakemake would leave it out, and keep its output."""
        if _is_stage(job) and (absent := self.graph.absent(map(str, job.input))):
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
            for job in (job for level in self.toposorted() for job in level if _is_stage(job)):
                if running.isdisjoint(self.dependencies[job]):
                    self.reason(job).stale = self._why_run(job)
                    if not self.reason(job).stale:
                        continue
                running.add(job)
            self.ledger.digests.save()
        await super().update_needrun(**options)

    async def postprocess(self, **options: Any) -> None:
        """Complete the graph. Snakemake asks for the initial check only before it runs jobs."""
        await super().postprocess(**options)
        if self.workflow.is_main_process and options.get("check_initial"):
            self.hooks.planned(self)

    async def finish(self, job: Any, **options: Any) -> Any:
        """Record a job that has run, and pass over those whose inputs came out as before."""
        if self.workflow.dryrun or not self.workflow.is_main_process:
            return await super().finish(job, **options)
        for member in job if job.is_group() else [job]:
            if _is_stage(member):
                self.ledger.record(self._planned(member, member.output))
            else:
                self.ledger.forget(map(str, member.output))
        waiting = set(self.ready_jobs)
        result = await super().finish(job, **options)
        while arrived := self.ready_jobs - waiting:
            ready = arrived.pop()
            if not _is_stage(ready) or self._why_run(ready):
                waiting.add(ready)
            else:
                kept = f"Keeping {ready.output[0]}, since its inputs are the same as before"
                logger.info(kept, extra={"passed_over": self.jobid(ready)})
                self.register_running({ready})
                await super().finish(ready, **options)
                self._len -= 1
        return result

    def cleanup_workdir(self) -> None:
        """End the run, and fail it if its results are already stale."""
        super().cleanup_workdir()
        changed = self.ledger.changed_during_run()
        self.ledger.digests.save()
        if changed and not any(self.needrun_jobs()):
            sys.exit(
                f"These changed during the run, so its results are stale: {first_few(changed)}. "
                "Give the same command again."
            )

    async def check_output_mtime(self, *_: Any) -> None:
        """Accept any times. Snakemake would fail a job whose input is dated in the future."""

    def _why_run(self, job: Any) -> str | None:
        wanted = {*self.targetfiles, *(f for files in self.depending[job].values() for f in files)}
        spared = {job.output[name] for name in job.params.stage.by_products} - wanted
        planned = self._planned(job, [path for path in job.output if path not in spared])
        is_forced = job.rule in self.forcerules or not self.forcefiles.isdisjoint(job.output)
        why = "it is forced, or was cut off" if is_forced else self.ledger.why_stale(planned)
        if why and not self.workflow.dryrun:
            self.ledger.note_inputs(planned)
        return why

    @staticmethod
    def _planned(job: Any, outputs: list[str]) -> PlannedJob:
        stage, inputs = job.params.stage, dict[str, str | list[str]]()
        for name, paths in job.input.items():
            inputs[name] = str(paths) if isinstance(paths, str) else list(map(str, paths))
        outputs = [*map(str, outputs), *stage.kept]
        return PlannedJob(job.params.settings, inputs, tuple(stage.also_reads()), outputs)
