"""What Snakemake has planned, as plain data that the display's thread can keep."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from groundmt.planning.plan import Plan

_USUAL = {("seed", "1"), ("pictures", "own"), ("btg", "btg"), ("boundaries", "tagged")}
_NUMBERED = "seed", "shard"


class OutlinedJob(NamedTuple):
    """A job of the graph, whether or not it has to run."""

    rule: str
    wildcards: dict[str, str]
    threads: int
    output: str
    log: str
    after: list[int]
    """The ids of the jobs that it waits for."""


@dataclass(frozen=True)
class RunOutline:
    """The jobs of a run."""

    plan: Plan
    jobs: dict[int, OutlinedJob]
    """By id, each after those that it waits for. A target's name is no job."""
    pending: list[int]
    cores: int
    folder: Path
    """The working folder, which Snakemake leaves when it ends."""

    @classmethod
    def of(cls, workflow: Any, plan: Plan) -> Self:
        """Read Snakemake's finished graph."""
        dag = workflow.dag
        jobs = {
            dag.jobid(job): OutlinedJob(
                job.name,
                dict(job.wildcards_dict),
                job.threads,
                "".join(job.output[:1]),
                str(job.log[0]),
                list(map(dag.jobid, dag.dependencies[job])),
            )
            for level in dag.toposorted()
            for job in level
            if job.log
        }
        needed = set(map(dag.jobid, dag.needrun_jobs()))
        return cls(plan, jobs, [id for id in jobs if id in needed], workflow.cores, Path.cwd())

    def of_rule(self, rule: str) -> list[OutlinedJob]:
        """All jobs of one rule."""
        return [job for job in self.jobs.values() if job.rule == rule]

    def is_early_pairing(self, job: OutlinedJob) -> bool:
        """Whether a job writes a set's pairs, and waits for no system to translate them."""
        return job.rule == "pair" and job.wildcards["split"] not in self.plan.corpus.teachers

    def pairs(self) -> dict[str, Path]:
        """The file that each such job writes, by set."""
        jobs = filter(self.is_early_pairing, self.jobs.values())
        return {job.wildcards["split"]: self.folder / job.output for job in jobs}

    def label(self, job: OutlinedJob) -> str:
        """A job's name for a reader, such as "train ovc_t seed 2"."""
        languages = {each.wildcards["target"] for each in self.of_rule("pair")}
        usual = _USUAL | ({("target", *languages)} if len(languages) == 1 else set())
        words = [
            f"{name} {value}" if name in _NUMBERED else value
            for name, value in job.wildcards.items()
            if (name, value) not in usual
        ]
        return " ".join([job.rule.replace("_", " "), *words])
