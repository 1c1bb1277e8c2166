"""Snakemake's graph of jobs, with `planning.freshness` deciding which of them run.

Snakemake itself goes by files' times, keeps an old output whose input is gone, and reruns all that
follows a job even if that job wrote the same again. It has no setting or plug-in for any of these,
so this is the one place that overrides its internals.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import snakemake.api  # Snakemake's modules import each other, and load only if this is the first.
import snakemake.workflow
from snakemake.dag import DAG
from snakemake.io import strip_wildcard_constraints
from snakemake.jobs import Reason
from snakemake.logging import logger
from snakemake_interface_common.exceptions import WorkflowError

from groundmt.planning.freshness import Ledger, PlannedJob
from groundmt.settings.base import unknown

_ALL_TARGETS = "`groundmt targets` lists them all."


def judge_by_content(
    before_planning: Callable[[], None], after_planning: Callable[[], None]
) -> None:
    """Make Snakemake build its graph as a `ContentDAG`. Call this while the Snakefile is read."""

    def graph(workflow: Any, *arguments: Any, **options: Any) -> ContentDAG:
        dag = ContentDAG(workflow, *arguments, **options)
        if workflow.is_main_process:
            before_planning()
            dag.after_planning = after_planning
        return dag

    snakemake.workflow.DAG = graph


def _is_stage(job: Any) -> bool:
    """Whether a job writes files with one of our stages. Any other is left to Snakemake."""
    return bool(job.output) and "files" in job.rule.params.keys()  # noqa: SIM118 (it is no dict)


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

    after_planning: Callable[[], None] | None = None

    @cached_property
    def ledger(self) -> Ledger:
        """The records of this folder's jobs."""
        return Ledger()

    def reason(self, job: Any) -> Any:
        """Why a job runs."""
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
        absent = [path for path in dict.fromkeys(job.input) if not Path(path).exists()]
        if absent := [path for path in absent if not self.output_index.match_producers(path)]:
            sys.exit("\n  ".join(["These files are not there. Check the config's paths.", *absent]))
        try:
            await super().update_(job, **options)
        except WorkflowError as error:
            sys.exit(str(error))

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
        if self.after_planning and options.get("check_initial"):
            self.after_planning()

    async def finish(self, job: Any, **options: Any) -> Any:
        """Record a job that has run, and pass over those whose inputs came out as before."""
        if self.workflow.dryrun or not self.workflow.is_main_process:
            return await super().finish(job, **options)
        members = list(job) if job.is_group() else [job]
        for member in filter(_is_stage, members):
            self.ledger.record(self._planned(member, member.output))
        waiting = set(self.ready_jobs)
        result = await super().finish(job, **options)
        while arrived := self.ready_jobs - waiting:
            ready = arrived.pop()
            if ready.is_group() or not _is_stage(ready) or self._why_run(ready):
                waiting.add(ready)
            else:
                kept = f"Keeping {ready.output[0]}, since its inputs are the same as before"
                logger.info(kept, extra={"passed_over": self.jobid(ready)})
                self.register_running({ready})
                await super().finish(ready, **options)
                self._len -= 1
        return result

    async def check_output_mtime(self, *_: Any) -> None:
        """Accept any times. Snakemake would fail a job whose input is dated in the future."""

    def _why_run(self, job: Any) -> str | None:
        wanted = {*self.targetfiles, *(f for files in self.depending[job].values() for f in files)}
        spared = {job.output[name] for name in job.params.files.by_products} - wanted
        planned = self._planned(job, [path for path in job.output if path not in spared])
        is_forced = job.rule in self.forcerules or not self.forcefiles.isdisjoint(job.output)
        why = "it is forced, or was cut off" if is_forced else self.ledger.why_stale(planned)
        if why and not self.workflow.dryrun:
            self.ledger.note_inputs(planned)
        return why

    @staticmethod
    def _planned(job: Any, outputs: list[str]) -> PlannedJob:
        files, inputs = job.params.files, dict[str, str | list[str]]()
        for name, paths in job.input.items():
            inputs[name] = str(paths) if isinstance(paths, str) else list(map(str, paths))
        outputs = [*map(str, outputs), *files.kept]
        return PlannedJob(job.params.settings, inputs, tuple(files.also_reads()), outputs)
