"""What each table needs of the user, so that `check` can say which targets can run."""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

from groundmt.planning.plan import Plan
from groundmt.planning.table_plan import TablePlan
from groundmt.settings.base import Settings
from groundmt.storage.paths import files_in
from groundmt.vision.cost import cost_notice
from groundmt.vision.detectors.base import Detector, Importer


class Requirements(Settings):
    """What one target needs. Whether the pictures can be read is left to `check`."""

    scored: list[str]
    """The sets that the target translates."""
    pictured: list[str]
    """The sets whose pictures it looks at."""
    lacking: list[str]
    """Whatever else it needs and does not have, in words."""
    in_conda: bool
    """Whether it needs a library that only a conda environment has."""


def requirements_of_targets(tables: TablePlan) -> dict[str, Requirements]:
    """What each table, and the report, needs."""
    corpus = tables.plan.corpus
    found = {name: _requirements(tables, [name]) for name in corpus.tables}
    return found | {"report": found.get("report") or _requirements(tables, corpus.report.tables)}


def detection_notice(plan: Plan) -> str | None:
    """What it will cost to detect the objects of all sets, if that is much."""
    extractor = plan.corpus.vision.extractor(plan.corpus.detector)
    pictures = sum(map(plan.pictures.count, plan.corpus.splits))
    return None if plan.device == "cuda" else cost_notice({extractor: pictures})


def _requirements(tables: TablePlan, names: Iterable[str]) -> Requirements:
    plan, corpus, objects = tables.plan, tables.plan.corpus, tables.plan.objects
    scored, pictured, lacking, libraries = set(), set(), list[str](), set[str]()
    for name in names:
        layout, systems = tables.layout(name), tables.systems(name).values()
        sets = {split for _, split in tables.scored_sets(name)}
        mixed = (split for each in systems if (chosen := each.mixture()) for split in chosen.sets)
        read = {corpus.train, corpus.val, *sets, *filter(corpus.names_pictures, mixed)}
        used = [split for split in corpus.all_sets if split in read]
        sources = sorted({objects.source_of(each) for each in systems if each.sees_pictures()})
        detectors = [objects.detector(part) for source in sources for part in source.split(".")]
        scored |= sets
        lacking += _absent_text(plan, layout.targets)
        lacking += _absent_annotations(tables, name, detectors)
        for detector in detectors:
            if isinstance(detector, Importer):
                lacking += _absent(files_in([detector.files(plan.locations, s) for s in used]))
            else:
                pictured.update(used)
                libraries.add(detector.environment)
    return Requirements(
        scored=[split for split in corpus.all_sets if split in scored],
        pictured=[split for split in corpus.all_sets if split in pictured],
        lacking=list(dict.fromkeys(lacking)),
        in_conda=not all(map(find_spec, libraries)),
    )


def _absent_text(plan: Plan, targets: tuple[str, ...]) -> Iterator[str]:
    """The target languages whose text is absent. The plan's own are known to be there."""
    for target in targets:
        is_given = target not in plan.targets and not plan.downloads
        if is_given and _absent(plan.locations.text_files(target)):
            yield f"the text in {target}"


def _absent_annotations(tables: TablePlan, name: str, detectors: list[Detector]) -> Iterator[str]:
    plan, corpus, paths = tables.plan, tables.plan.corpus, tables.plan.paths
    entities = plan.locations.location(corpus.entities)
    masks_words = not {paths.degraded, paths.word_weights}.isdisjoint(tables.built_from(name))
    masks_words |= tables.has_filler(name)
    needs_boxes = paths.gold_boxes in files_in([each.inputs(paths) for each in detectors])
    if masks_words and corpus.tag_lexicon:
        yield from _absent([plan.mask_lexicon])
    if entities is None:
        if needs_boxes:
            yield "`entities`"
        elif masks_words and not corpus.tag_lexicon:
            yield "`entities` or a `tag_lexicon`"
    elif corpus.origin != "demo" and _absent([entities]):
        detects_with_it = needs_boxes or any(each.reads_entities() for each in detectors)
        if masks_words or detects_with_it or tables.relevance(name):
            yield f"Flickr30K Entities in {entities}"


def _absent(files: list[str]) -> list[str]:
    return [file for file in files if not Path(file).exists()]
