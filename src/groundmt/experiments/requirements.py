"""What each table needs of the user, so that `check` can say which targets can run."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from groundmt.experiments.object_plan import IMPORTED
from groundmt.experiments.paths import files_in
from groundmt.experiments.plan import Plan
from groundmt.experiments.table_plan import TablePlan
from groundmt.settings.base import Settings
from groundmt.settings.recipes import System


class Requirements(Settings):
    """Whether the pictures can be read is left to the stage that opens them."""

    scored: list[str]
    """The sets that the target translates."""
    pictured: list[str]
    """The sets whose pictures it looks at."""
    lacking: list[str]
    """Whatever else it needs and does not have, in words."""
    in_conda: bool
    """Whether it needs a library that only a conda environment has."""


def requirements_of_targets(tables: TablePlan) -> dict[str, Requirements]:
    """Of each table, and of the report."""
    corpus = tables.plan.corpus
    found = {name: _requirements(tables, [name]) for name in corpus.tables}
    return found | {"report": found.get("report") or _requirements(tables, corpus.report.tables)}


def detection_notice(plan: Plan) -> str | None:
    """What it will cost to detect the objects of all sets, if that is much."""
    detector = plan.corpus.detector
    if detector in IMPORTED or plan.device == "cuda":
        return None
    return plan.objects.cost_notice(
        (detector, split)
        for split in plan.corpus.splits
        for _ in plan.objects.shards(detector, split)
    )


def _requirements(tables: TablePlan, names: list[str] | tuple[str, ...]) -> Requirements:
    plan, corpus = tables.plan, tables.plan.corpus
    scored, pictured, lacking, detectors = set(), set(), list[str](), set()
    for layout in map(tables.layout, names):
        sets = {s for t in layout.targets for s in layout.sets if s in corpus.splits_in(t)}
        used = [split for split in corpus.splits if split in {corpus.train, corpus.val, *sets}]
        scored |= sets
        lacking += _absent_text(plan, layout.targets)
        for system in (plan.network_of(plan.systems[row.system]) for row in layout.rows):
            lacking += _absent_annotations(plan, system)
            if not system.sees_pictures:
                continue
            source = plan.objects.source_of(system)
            detectors.add(detector := source.partition(".")[0])
            if source not in IMPORTED:
                pictured.update(used)
            if detector in IMPORTED:
                stored = [plan.objects.stored_features(detector, split) for split in used]
                lacking += _absent(files_in(stored))
    return Requirements(
        scored=[split for split in corpus.splits if split in scored],
        pictured=[split for split in corpus.splits if split in pictured],
        lacking=list(dict.fromkeys(lacking)),
        in_conda="detectron2" in detectors and not find_spec("detectron2"),
    )


def _absent_text(plan: Plan, targets: tuple[str, ...]) -> Iterator[str]:
    """That of the plan's own languages is known to be there."""
    for target in targets:
        is_given = target not in plan.targets and not plan.downloads
        if is_given and _absent(plan.sources.text_files(target)):
            yield f"the text in {target}"


def _absent_annotations(plan: Plan, system: System) -> Iterator[str]:
    corpus, entities = plan.corpus, plan.sources.location(plan.corpus.entities)
    masks_words = system.degraded or (system.kind == "ovc" and system.objective.vision_weighted)
    if masks_words and corpus.tag_lexicon:
        yield from _absent([plan.tag_lexicon])
    detector = corpus.detector if system.sees_objects else None
    if entities is None:
        if detector == "boxes":
            yield "`entities`"
        elif masks_words and not corpus.tag_lexicon:
            yield "`entities` or a `tag_lexicon`"
        return
    reads_entities = (
        masks_words
        or detector == "boxes"
        or (detector == "owl" and plan.objects.nouns_are_from_entities)
        or (system.sees_objects and system.needs_relevance)
    )
    if reads_entities and corpus.origin != "demo" and _absent([entities]):
        yield f"Flickr30K Entities in {entities}"


def _absent(files: list[str]) -> list[str]:
    return [file for file in files if not Path(file).exists()]
