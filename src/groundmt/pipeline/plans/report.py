"""What the report needs: its tables, what their systems were trained on, and their attention."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from groundmt.pipeline.plans.plan import Plan
from groundmt.pipeline.plans.tables import TablePlan
from groundmt.reporting.layout import TableLayout, TableRow
from groundmt.reporting.report.contents import ReportContents, ShownSystem
from groundmt.storage.paths import in_path


def report_contents(tables: TablePlan) -> ReportContents:
    """The artifacts of the report. Its examples are those of its first table."""
    plan, corpus, paths = tables.plan, tables.plan.corpus, tables.plan.paths
    layouts = {name: tables.layout(name) for name in corpus.report.tables}
    (first_name, first), *_ = layouts.items()
    target, built_from = first.targets[0], tables.built_from(first_name)
    split = ([s for s in first.sets if s in corpus.sets_in(target)] or [corpus.val])[-1]
    seeing = (
        system for system in tables.systems(first_name).values() if system.traits.sees_pictures
    )
    has_photos = any(plan.objects.detector(plan.objects.source_of(s)).network for s in seeing)
    has_d, has_q = paths.relevance_of(paths.train) in built_from, paths.word_weights in built_from
    is_degraded = has_q or paths.degraded in built_from
    word_tables = (paths.source_vectors, paths.target_vectors, paths.frequencies) if has_q else ()
    return ReportContents(
        title=plan.name,
        generated=corpus.origin == "demo",
        tables=[paths.tables["parquet"].format(table=name) for name in layouts],
        curves=_curves(plan, layouts.values()),
        grammars={
            row.system: grammar
            for name, layout in layouts.items()
            for row in layout.rows
            if corpus.tables[name].window_plot
            and (grammar := plan.systems[row.system].traits.grammar)
        },
        split=split,
        examples=corpus.report.examples,
        systems=[_shown(plan, row, target, split) for row in first.rows],
        pairs=paths.pairs.format(target=target, split=split),
        degraded=paths.degraded.format(split=split) if is_degraded else None,
        manifest=paths.manifest.format(split=split) if has_photos else None,
        picture_folders=plan.locations.picture_folders(split),
        relevance=paths.relevance_of(split) if has_d else None,
        mentions=(plan.mentions_of(split) or None) if has_d else None,
        word_tables=[pattern.format(target=target, split=split) for pattern in word_tables],
    )


def _curves(plan: Plan, layouts: Iterable[TableLayout]) -> dict[str, list[str]]:
    """Each seed's learning curve, for every network that is a row or a part of one."""
    curves: dict[str, dict[str, None]] = defaultdict(dict)
    for layout in layouts:
        for target, row in product(layout.targets, layout.rows):
            names = [row.system, *plan.systems[row.system].parts()]
            for name, seed in product((n for n in names if plan.systems[n].is_network), row.seeds):
                file = plan.paths.curve.format(target=target, system=in_path(name), seed=seed)
                curves[name if len(layout.targets) == 1 else f"{name}, {target}"][file] = None
    return {label: list(files) for label, files in curves.items()}


def _shown(plan: Plan, row: TableRow, target: str, split: str) -> ShownSystem:
    paths, system = plan.paths, plan.systems[row.system]
    run = {"target": target, "system": in_path(row.system), "seed": row.seeds[0], "split": split}
    attends = system.is_network and system.traits.sees_objects
    return ShownSystem(
        name=row.system,
        degraded=row.degraded,
        sees_pictures=system.traits.sees_pictures,
        outputs=paths.outputs.format(pictures="own", **run),
        attention=paths.attention.format(**run) if attends else None,
        btg=paths.model.format(**run) if system.traits.grammar else None,
        search=system.traits.search.model_dump(),
    )
