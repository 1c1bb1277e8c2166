"""What becomes of each of Snakemake's jobs: it is kept, brought back from `set_aside/`, or run."""

import json
from pathlib import Path
from typing import Any

from groundmt.pipeline.freshness import job_warnings, set_aside
from groundmt.pipeline.freshness.ledger import Ledger, PlannedJob
from groundmt.pipeline.graph import Job, has_stage
from groundmt.storage.files import write_lines

BROUGHT_BACK = "the result of this recipe was set aside, and is brought back"


def is_stage(job: Any) -> bool:
    """Whether a job writes files with one of our stages. Any other is left to Snakemake."""
    return not job.is_group() and bool(job.output) and has_stage(job.rule)


def as_plain_job(job: Any) -> Job:
    """One of Snakemake's jobs, as the job graph has it."""
    return Job(job.params.stage, dict(job.wildcards_dict), _names(job.input), _names(job.output))


class Decisions:
    """Asks the ledger about the jobs of Snakemake's graph, and acts on its answers."""

    def __init__(self, dag: Any) -> None:
        self._dag, self.ledger = dag, Ledger()
        # Snakemake will add the outputs of jobs that were cut off. The ledger knows of those.
        self._forced_files = set(dag.forcefiles)

    def why_run(self, job: Any) -> str | None:
        """Why a job's outputs are not right as they are. The jobs before it must be done."""
        why, version = self._judge(job)
        return BROUGHT_BACK if version else why

    def settle(self, job: Any) -> bool:
        """Make a job's outputs right without running it, if that can be done."""
        why, version = self._judge(job)
        if version:
            set_aside.bring_back(version, _names(job.output))
            why = self.why_run(job)
        if not why and not self._dag.forcefiles.isdisjoint(job.output):
            self._dag.workflow.persistence.cleanup(job)  # Snakemake still takes it as cut off.
        return not why

    def prepare(self, job: Any) -> None:
        """Save what Snakemake would delete as the job starts, and give the job its warnings."""
        stage, outputs = job.params.stage, _names(job.output)
        if stage.before:
            stage.before()
        if stage.is_costly or set_aside.holds_users_work(outputs, self.ledger.digests):
            set_aside.put_aside(outputs)
        if stage.warnings_file:
            write_lines(Path(stage.warnings_file), [json.dumps(self._earlier_warnings(job))])

    def record(self, job: Any) -> None:
        """Note that a job has run."""
        if is_stage(job):
            warnings = job_warnings.warnings_in(str(job.log[0]))
            self.ledger.record(self._planned(job, job.output), warnings)
        else:
            self.ledger.forget(_names(job.output))

    def _judge(self, job: Any) -> tuple[str | None, Path | None]:
        """Why a job's outputs are not right, and the version that can take their place, if any."""
        dag, planned = self._dag, self._planned(job, self._wanted_outputs(job))
        is_forced = job.rule in dag.forcerules or not self._forced_files.isdisjoint(job.output)
        why = "it is forced" if is_forced else self.ledger.why_stale(planned)
        if why and not dag.workflow.dryrun:
            self.ledger.note_inputs(planned)
        may_come_back = why and not is_forced and job.params.stage.is_costly
        return why, set_aside.find_version(planned, self.ledger) if may_come_back else None

    def _wanted_outputs(self, job: Any) -> list[str]:
        """A job's outputs, less the by-products that nothing asks for."""
        dag = self._dag
        wanted = {*dag.targetfiles, *(f for files in dag.depending[job].values() for f in files)}
        spared = {job.output[name] for name in job.params.stage.by_products} - wanted
        return [path for path in job.output if path not in spared]

    def _planned(self, job: Any, outputs: list[str]) -> PlannedJob:
        stage, inputs = job.params.stage, dict[str, str | list[str]]()
        for name, paths in job.input.items():
            inputs[name] = str(paths) if isinstance(paths, str) else _names(paths)
        return PlannedJob(
            settings=job.params.settings,
            inputs=inputs,
            also_reads=tuple(stage.also_reads()),
            outputs=[*_names(outputs), *stage.kept],
            earlier_warnings=self._earlier_warnings(job) if stage.warnings_file else [],
        )

    def _earlier_warnings(self, job: Any) -> list[str]:
        before = (each for each in self._dag.bfs(self._dag.dependencies, job) if each is not job)
        return job_warnings.for_a_table(
            (each.wildcards_dict, self.ledger.warnings.get(str(each.output[0]), []))
            for each in filter(is_stage, before)
        )


def _names(files: Any) -> list[str]:
    return list(map(str, files))
