"""Refuses a table's system if it, or a system that it needs, cannot be built."""

from collections.abc import Iterator, Mapping

from groundmt.config.schema import Corpus, Table
from groundmt.corpus.mixtures.mixture import BACKWARDS, Mixture
from groundmt.evaluation.metrics import metric_named
from groundmt.settings.base import unknown
from groundmt.systems.base import SystemSettings, TrainedSystem


def needed_systems(system: SystemSettings, corpus: Corpus) -> list[str]:
    """A system's parts, the one that it starts from, and those that translate its training text."""
    teachers = map(corpus.teachers.get, mixture.sets) if (mixture := system.mixture()) else ()
    return list(filter(None, [*system.parts(), system.start_system(), *teachers]))


def check_system(
    name: str,
    systems: Mapping[str, SystemSettings],
    corpus: Corpus,
    swept: Mapping[str, list[str]],
    needed_by: tuple[str, ...] = (),
) -> None:
    """Raise a `ValueError` that names the first problem. `swept` has each sweep's rows."""
    if name not in systems:
        raise ValueError(unknown("system", name, systems))
    if name in needed_by:
        raise ValueError(f"system '{name}' needs itself: {' needs '.join([*needed_by, name])}")
    if rows := swept.get(name.removesuffix(BACKWARDS)):
        raise ValueError(
            f"'{needed_by[-1]}' needs one row of the sweep '{name}', as in '{rows[0]}'"
        )
    system = systems[name]
    for other in needed_systems(system, corpus):
        check_system(other, systems, corpus, swept, (*needed_by, name))
    for part_name, part in system.parts().items():
        if part.degraded != system.degraded and not system.fills_masks:
            raise ValueError(f"system '{name}' and its part '{part_name}' differ in `degraded`")
    if problem := next(filter(None, _problems(system, systems, corpus)), None):
        raise ValueError(f"system '{name}': {problem}")


def _problems(
    system: SystemSettings, systems: Mapping[str, SystemSettings], corpus: Corpus
) -> Iterator[str | None]:
    yield system.problem()
    start = system.start_system()
    if start and not (systems[start].traits.can_be("ovc") and not systems[start].parts()):
        yield f"`start_from` takes one network, and '{start}' is none"
    if isinstance(system, TrainedSystem) and (mixture := system.mixture()):
        yield from _problems_of_sets(mixture, systems, corpus)
        if system.traits.sees_pictures and not any(map(corpus.names_pictures, mixture.sets)):
            yield "it looks at pictures, and no set of its `train_on` has any"
        if system.traits.can_be("btg") and (corpus.links or (corpus.arpa and mixture.backwards)):
            key = "links" if corpus.links else "arpa"
            yield f"the corpus's `{key}` is for its own training set and direction alone"


def _problems_of_sets(
    mixture: Mixture, systems: Mapping[str, SystemSettings], corpus: Corpus
) -> Iterator[str]:
    for split in mixture.sets:
        if split not in corpus.all_sets:
            yield unknown("set", split, corpus.all_sets)
        if split in corpus.splits[1:]:
            yield f"'{split}' is val or a test, so it cannot be trained on"
        if name := corpus.teachers.get(split):
            if systems[name].degraded or not systems[name].has_model:
                yield f"'{name}' cannot translate '{split}': it is degraded, or has no model"
            if (language := corpus.given_language(split)) not in (
                corpus.source,
                *corpus.all_targets,
            ):
                yield f"the `language` of '{split}' is {language}, and so no source or target"


def check_sets_of_table(table: Table, corpus: Corpus) -> None:
    """Raise a `ValueError` if a table's sets cannot be scored, or a metric fits none of them."""
    scorable = [split for split in corpus.all_sets[1:] if split not in corpus.teachers]
    for split in table.sets or ():
        if split not in scorable:
            raise ValueError(unknown("val or test set", split, scorable))
    for metric in table.metrics:
        if not any(
            metric_named(metric).applies_to(corpus, split) for split in table.sets_in(corpus)
        ):
            raise ValueError(f"the metric {metric} applies to none of its table's `sets`")
