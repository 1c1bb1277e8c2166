"""What the Snakefile does around the jobs: load the plan, start a run, and end it."""

import atexit
import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from snakemake.logging import logger

from groundmt.cli.dag import judge_by_content
from groundmt.cli.gpus import limit_gpu_jobs
from groundmt.cli.terminal.outline import RunOutline
from groundmt.planning.checking.mistakes import ConfigOrigins, find_mistakes
from groundmt.planning.config import Config
from groundmt.planning.plan import Plan
from groundmt.runtime import InputError, first_few
from groundmt.runtime.folder_lock import claim_folder, stop_if_superseded
from groundmt.storage.files import write_lines

_CONFIG_OF_RUN = Path(".snakemake/groundmt.config.json")


def load_plan(workflow: Any, config: Mapping[str, Any]) -> Plan:
    """Check the config and make the plan, or end with the user's message."""
    # A cluster's job reads the Snakefile too, and would then clear the way for its outputs.
    stop_if_superseded()
    if not workflow.is_main_process and _CONFIG_OF_RUN.exists():
        config = json.loads(_CONFIG_OF_RUN.read_bytes())  # The user may have edited theirs since.
    with _ending_on_error():
        plan = Plan(Config.parse(config))
    judge_by_content(
        before_planning=lambda: _warn_at_start_and_end(workflow, plan),
        after_planning=lambda: _tell_the_display(workflow, plan),
    )
    return plan


def mistakes_of(workflow: Any, plan: Plan) -> list[str]:
    """What the config says without effect."""
    shipped = Path(workflow.basedir).parent / "config.yaml"
    files = {Path(file).resolve(): Path(file) for file in (shipped, *workflow.configfiles)}
    given = workflow.config_settings.overwrite_config
    origins = ConfigOrigins([*files.values()], yaml.safe_load(shipped.read_bytes()), given)
    return find_mistakes(plan, origins)


def start_run(workflow: Any, plan: Plan) -> None:
    """Take the working folder, limit the GPU jobs, and warn of a long detection."""
    with _ending_on_error():
        claim_folder()
    write_lines(_CONFIG_OF_RUN, [plan.config.model_dump_json(exclude_unset=True)])
    limit_gpu_jobs(workflow, plan.device)
    _announce_detection(workflow, plan)


def end_run(workflow: Any) -> None:
    """Fail a run whose results are already stale."""
    ledger = workflow.dag.ledger
    changed = ledger.changed_during_run()
    ledger.digests.save()
    if changed:
        sys.exit(
            f"These changed during the run, so its results are stale: {first_few(changed)}. "
            "Give the same command again."
        )


def _warn_at_start_and_end(workflow: Any, plan: Plan) -> None:
    """Snakemake's own hooks are not called in a dry run, or when there is nothing to do."""

    def warn(mistakes: list[str]) -> None:
        for mistake in mistakes:
            print(f"Warning: {mistake}", file=sys.stderr)

    if "check_corpus" not in workflow.dag_settings.targets:  # That fails on them itself.
        mistakes = mistakes_of(workflow, plan)
        warn(mistakes)
        atexit.register(warn, mistakes)
    if workflow.dryrun and not _has_display(workflow):  # That is `check`, which has said it.
        atexit.register(_announce_detection, workflow, plan)


def _has_display(workflow: Any) -> bool:
    return "groundmt" in workflow.output_settings.log_handler_settings


def _tell_the_display(workflow: Any, plan: Plan) -> None:
    if _has_display(workflow):
        logger.info("Planned.", extra={"outline": RunOutline.of(workflow, plan)})


def _announce_detection(workflow: Any, plan: Plan) -> None:
    """Say what the run's detection will cost, if that is much."""
    if plan.device == "cuda":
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
