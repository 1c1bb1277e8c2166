"""What `check` reads: every input that the config names, whichever target would use it."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from groundmt.evaluation.metrics import metric_named
from groundmt.planning.plan import Plan
from groundmt.planning.table_plan import TablePlan
from groundmt.storage.paths import RESULTS, Inputs, files_in, fill, in_path


def check_inputs(tables: TablePlan) -> Inputs:
    """The inputs of `check_corpus`. A file that a stage imports is read by running that stage."""
    plan, corpus, paths = tables.plan, tables.plan.corpus, tables.plan.paths
    locations, is_annotated = plan.locations, plan.locations.expects(corpus.entities)
    return {
        "pairs": [
            paths.pairs.format(target=target, split=split)
            for target in plan.targets
            for split in corpus.sets_in(target)
            if split not in corpus.teachers
        ],
        "untranslated": [
            paths.sentences.format(split=split, lang=corpus.given_language(split))
            for split in corpus.teachers
        ],
        "mentions": files_in(
            [
                plan.mentions_of(s)
                for s in corpus.all_sets
                if is_annotated and s not in corpus.teachers
            ]
        ),
        "monolingual": [
            locations.training_file(*both) for both in product(corpus.monolingual, plan.targets)
        ],
        "lexicon": locations.location(corpus.tag_lexicon) or [],
        "watched": [
            *_of_corpus(plan),
            *_imported_features(plan),
            *_of_systems(tables),
            *_of_spare_systems(plan),
        ],
    }


def training_sets(plan: Plan) -> list[str]:
    """The further sets that some system is trained on."""
    chosen = {split for mixture in plan.mixtures.values() for split in mixture.sets}
    return [split for split in plan.corpus.sets if split in chosen - {*plan.corpus.splits}]


def listed_pictures(plan: Plan) -> dict[str, dict[str, Any]]:
    """For each set that has pictures, the fields of `stage.ListedPictures`."""
    locations = plan.locations
    return {
        split: {"image_list": image_list, "folders": folders, "origin": plan.pictures.origin(split)}
        for split in plan.corpus.all_sets
        if (image_list := locations.image_list(split))
        and (folders := locations.picture_folders(split))
    }


def _of_corpus(plan: Plan) -> Iterator[str]:
    corpus, locations = plan.corpus, plan.locations
    for split in corpus.all_sets:
        yield from (*locations.given_files(split), *plan.pictures.generated(split))
    for pattern, imported in ((corpus.links, plan.paths.links), (corpus.arpa, plan.paths.ngrams)):
        if pattern:
            yield from (locations.training_file(pattern, target) for target in plan.targets)
            yield from (imported.format(target=target) for target in plan.targets)
    yield from plan.objects.detector(corpus.detector).own_files()
    for name in corpus.all_metrics:
        yield from metric_named(name).among(corpus).own_files()


def _imported_features(plan: Plan) -> Iterator[str]:
    """Those of a test set may be yet to fetch, which `check` only reports."""
    corpus, objects = plan.corpus, plan.objects
    for source, split in product(objects.importers, corpus.all_sets):
        importer = objects.importer(source)
        assert importer
        files = files_in(importer.files(plan.locations, split))
        is_there = corpus.names_pictures(split) and all(Path(file).exists() for file in files)
        if is_there or split in (corpus.train, corpus.val):
            yield from (*files, *objects.shards(source, split))


def _of_systems(tables: TablePlan) -> Iterator[str]:
    """The tables' fusion layers, and other toolkits' translations of the sets that they score."""
    plan = tables.plan
    for table in plan.corpus.tables:
        own = [file for file in tables.built_from(table) if not file.startswith(RESULTS)]
        yield from (file for file in own if "{" not in file)
        rows = [
            row for row in tables.layout(table).rows if not plan.systems[row.system].has_model()
        ]
        scored = [each for each in tables.scored_sets(table) if each[0] in plan.targets]
        for row, (target, split) in product(rows, scored):
            patterns = files_in([plan.systems[row.system].inputs(plan.paths), plan.paths.outputs])
            run = {"target": target, "system": in_path(row.system), "split": split}
            for pattern, seed in product(patterns, row.seeds):
                yield fill(pattern, **run, seed=seed, pictures="own")


def _of_spare_systems(plan: Plan) -> Iterator[str]:
    """Other toolkits' translations of the tests, for the systems that no corpus's table has."""
    config, corpus = plan.config, plan.corpus
    tables = [
        table for owner in (config, *config.corpora.values()) for table in owner.tables.values()
    ]
    for name, system in plan.systems.items():
        if not (system.has_model() or any(name in table.systems for table in tables)):
            for pattern, split in product(files_in(system.inputs(plan.paths)), corpus.tests):
                yield fill(pattern, target=corpus.target, split=split, seed=corpus.seeds[0])
