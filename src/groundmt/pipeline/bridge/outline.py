"""What Snakemake has planned, as plain data that the display's thread can keep."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from groundmt.pipeline.bridge.decisions import BROUGHT_BACK, is_stage
from groundmt.pipeline.graph import Work
from groundmt.pipeline.plans.plan import Plan
from groundmt.vision.extractor import Extractor

_USUAL = {("seed", "1"), ("pictures", "own"), ("btg", "btg"), ("boundaries", "tagged")}
_NUMBERED = "seed", "shard"


class OutlinedJob(NamedTuple):
    """A job of the graph, whether or not it has to run."""

    rule: str
    wildcards: dict[str, str]
    output: str
    log: str
    work: Work = "quick"


@dataclass(frozen=True)
class RunOutline:
    """The jobs of a run."""

    plan: Plan
    jobs: dict[int, OutlinedJob]
    """The jobs by id. A target's name is no job."""
    pending: list[int]
    """The ids of the jobs that may have to run."""

    @classmethod
    def of(cls, workflow: Any, plan: Plan) -> Self:
        """Read Snakemake's finished graph."""
        dag = workflow.dag
        jobs = {
            dag.jobid(job): OutlinedJob(
                job.name,
                dict(job.wildcards_dict),
                "".join(job.output[:1]),
                str(job.log[0]),
                "quick" if dag.reason(job).stale == BROUGHT_BACK else job.params.stage.work,
            )
            for job in dag.jobs
            if is_stage(job)
        }
        needed = set(map(dag.jobid, dag.needrun_jobs()))
        return cls(plan, jobs, [id for id in jobs if id in needed])

    def of_rule(self, rule: str) -> list[OutlinedJob]:
        """All jobs of one rule."""
        return [job for job in self.jobs.values() if job.rule == rule]

    def to_do(self, work: Work) -> list[OutlinedJob]:
        """The pending jobs of one sort."""
        return [self.jobs[id] for id in self.pending if self.jobs[id].work == work]

    def pictures_to_detect(self) -> Counter[Extractor]:
        """How many pictures each extractor has yet to look at."""
        shards = (job.wildcards for job in self.to_do("detection"))
        return self.plan.objects.pictures_of((each["extractor"], each["split"]) for each in shards)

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
