"""What the Snakefile does around the jobs: load the plan, guard a run, start it and end it."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snakemake.logging import logger

from groundmt.config.files import shipped_config
from groundmt.config.layers import Config, merged_layers
from groundmt.config.mistakes import Mistake, find_mistakes, refuse
from groundmt.pipeline.bridge.dag import ContentDAG, judge_by_content
from groundmt.pipeline.bridge.decisions import as_plain_job, is_stage
from groundmt.pipeline.bridge.gpus import limit_gpu_jobs
from groundmt.pipeline.bridge.outline import RunOutline
from groundmt.pipeline.freshness.leftovers import notice_of_size
from groundmt.pipeline.guards import refuse_overwriting, touches
from groundmt.pipeline.plans.plan import Plan
from groundmt.runtime import InputError
from groundmt.runtime.folder_lock import claim_folder, stop_if_superseded
from groundmt.storage.files import write_lines
from groundmt.vision.cost import cost_notice

_CONFIG_OF_RUN = Path(".snakemake/groundmt.config.json")


def load_plan(workflow: Any, given: Mapping[str, Any]) -> Plan:
    """Put the user's config over ours and make the plan, or end with a message."""
    # A cluster's job reads the Snakefile too, and would then clear the way for its outputs.
    stop_if_superseded()
    if not workflow.is_main_process and _CONFIG_OF_RUN.exists():
        given = json.loads(_CONFIG_OF_RUN.read_bytes())  # The user may have edited theirs since.
    with _ending_on_error():
        plan = Plan(Config.parse(merged_layers(shipped_config(), given)))
        _require_supported(workflow, given)
        judge_by_content(RunHooks(plan, given))
    return plan


def mistakes_of(workflow: Any, plan: Plan, given: Mapping[str, Any]) -> list[Mistake]:
    """The settings without effect, among those that the user has `given` to Snakemake."""
    files = map(Path, workflow.configfiles)
    return find_mistakes(plan.config, given, files, workflow.config_settings.config)


def _require_supported(workflow: Any, given: Mapping[str, Any]) -> None:
    if workflow.workflow_settings.cache is not None and workflow.modifier.is_main_snakefile():
        raise InputError(
            "groundmt does not work with --cache, since it keeps its own record of each result. "
            "To share results, copy the folder `results`."
        )
    # `use rule ... with:` reads the Snakefile once more, with the same config.
    is_second = vars(workflow).setdefault("groundmt_config", given) != given
    if is_second or workflow.modifier.path_modifier.modify("results") != "results":
        raise InputError("A workflow can have groundmt as one module, with no `prefix`.")


@dataclass(frozen=True)
class RunHooks:
    """Starts and ends a run of one plan, for which the user has `given` settings."""

    plan: Plan
    given: Mapping[str, Any]

    def planned(self, dag: ContentDAG) -> None:
        """Refuse a run that would do harm. Else take the folder, and tell the user of it."""
        workflow, plan = dag.workflow, self.plan
        with _ending_on_error():
            self._guard(dag)
        outline = RunOutline.of(workflow, plan)
        has_display = "groundmt" in workflow.output_settings.log_handler_settings
        if has_display:
            logger.info("Planned.", extra={"outline": outline})
        notice = plan.device != "cuda" and cost_notice(outline.pictures_to_detect())
        if notice and not (workflow.dryrun and has_display):  # That is `check`, which has said it.
            print(notice, file=sys.stderr)
        if len(dag) and not workflow.dryrun:
            with _ending_on_error():
                claim_folder()
            write_lines(_CONFIG_OF_RUN, [plan.config.model_dump_json(exclude_unset=True)])
            limit_gpu_jobs(workflow, plan.device)

    def _guard(self, dag: ContentDAG) -> None:
        jobs = {job: as_plain_job(job) for job in dag.jobs if is_stage(job)}
        all_jobs, pending = list(jobs.values()), [jobs[job] for job in jobs if dag.needrun(job)]
        mistakes = mistakes_of(dag.workflow, self.plan, self.given)
        refuse(mistake for mistake in mistakes if touches(mistake, all_jobs))
        refuse_overwriting(self.plan, all_jobs, pending)
        for mistake in mistakes:
            print(f"Warning, for other targets: {mistake.message}", file=sys.stderr)

    def ended(self) -> None:
        if notice := notice_of_size(self.plan.paths):
            print(notice, file=sys.stderr)


@contextmanager
def _ending_on_error() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        sys.exit(str(error))
