"""What each table, and the report, needs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

from groundmt.experiments.layout import Layout, TableRow, describe
from groundmt.experiments.object_plan import IMPORTED
from groundmt.experiments.paths import Inputs, Wildcards, in_path
from groundmt.experiments.plan import Plan
from groundmt.experiments.report.contents import Contents, Shown
from groundmt.settings.recipes import Table


@dataclass(frozen=True)
class TablePlan:
    plan: Plan

    def layout(self, name: str) -> Layout:
        plan, corpus = self.plan, self.plan.corpus
        table = corpus.tables[name]
        parts = [part for row in table.systems for part in plan.systems[row].parts.values()]
        systems = {system: plan.systems[system] for system in (*table.systems, *parts)}
        return Layout(
            title=f"{name} on {plan.name}",
            source=corpus.source,
            targets=corpus.targets or table.targets or plan.targets,
            rows=tuple(self._row(system, table) for system in table.systems),
            sets=table.sets or ((corpus.val,) if table.on_val else corpus.tests),
            metrics=table.metrics,
            baseline=table.baseline,
            published=table.published,
            published_on=table.published_on,
            quotes=table.quotes,
            notes=(*table.notes, *describe(corpus, systems)),
        )

    def _row(self, name: str, table: Table) -> TableRow:
        system, corpus = self.plan.systems[name], self.plan.corpus
        seeds = (
            table.seeds if table.seeds and "seeds" not in corpus.model_fields_set else corpus.seeds
        )
        ordered = sorted({*seeds, *corpus.repeat_seeds * (name in table.repeated)})
        has_one_run = system.outputs and "{seed}" not in system.outputs
        return TableRow(
            system=name,
            seeds=tuple(ordered[:1] if has_one_run else ordered),
            degraded=system.degraded,
            sees_pictures=self.plan.network_of(system).sees_pictures,
            tagged=system.kind == "btg" and system.grammar.boundary_tags,
            external=system.kind == "external",
        )

    def inputs(self, wildcards: Wildcards) -> Inputs:
        plan, paths, layout = self.plan, self.plan.paths, self.layout(wildcards.table)
        scores = [
            paths.scores.format(
                target=target, system=in_path(row.system), seed=seed, split=split, metric=metric
            )
            for target, row, split, metric in product(
                layout.targets, layout.rows, layout.sets, layout.metrics
            )
            for seed in row.seeds
            if split in plan.corpus.splits_in(target) and not row.why_without(metric)
        ]
        systems = [plan.network_of(plan.systems[row.system]) for row in layout.rows]
        train = plan.corpus.train
        relevance = {plan.visibility(s, train) for s in systems if s.network.hard_masking}
        if any(s.objective.masking_loss != "none" for s in systems):
            relevance.add(plan.relevance(train))
        return {
            "scores": scores,
            "pairs": [paths.pairs.format(target=target) for target in layout.targets],
            "relevance": sorted(relevance),
            "degraded": paths.degraded if any(s.degraded for s in systems) else [],
        }

    def files(self, name: str) -> list[str]:
        """What the table's name stands for, as a target."""
        plan, paths = self.plan, self.plan.paths
        plots = [paths.window_plot["png"].format(target=target) for target in plan.targets]
        return [
            paths.tables["md"].format(table=name),
            *plots * plan.corpus.tables[name].window_plot,
        ]

    def report(self) -> Contents:
        """It adds only what the tables' systems were trained on, and their attention."""
        plan, corpus, paths = self.plan, self.plan.corpus, self.plan.paths
        layouts = {name: self.layout(name) for name in corpus.report.tables}
        first, *_ = layouts.values()
        target = first.targets[0]
        split = ([s for s in first.sets if s in corpus.splits_in(target)] or [corpus.val])[-1]
        networks = [plan.network_of(plan.systems[row.system]) for row in first.rows]
        sources = {plan.objects.source_of(system) for system in networks if system.sees_pictures}
        has_photos = not sources.issubset(IMPORTED)
        has_d = any(system.objective.masking_loss != "none" for system in networks)
        has_q = any(s.kind == "ovc" and s.objective.vision_weighted for s in networks)
        return Contents(
            title=plan.name,
            generated=corpus.origin == "demo",
            tables=[paths.tables["parquet"].format(table=name) for name in layouts],
            curves=self._curves(layouts.values()),
            grammars={
                row.system: plan.systems[row.system].grammar
                for name, layout in layouts.items()
                for row in layout.rows
                if corpus.tables[name].window_plot and plan.systems[row.system].kind == "btg"
            },
            split=split,
            examples=corpus.report.examples,
            systems=[self._shown(row, target, split) for row in first.rows],
            pairs=paths.pairs.format(target=target),
            degraded=paths.degraded if has_q or any(s.degraded for s in networks) else None,
            manifest=paths.manifest.format(split=split) if has_photos else None,
            picture_folders=plan.pictures.folders,
            relevance=plan.relevance(split) if has_d else None,
            word_tables=[
                pattern.format(target=target)
                for pattern in (paths.source_vectors, paths.target_vectors, paths.frequencies)
                if has_q
            ],
        )

    def _curves(self, layouts: Iterable[Layout]) -> dict[str, list[str]]:
        curves: dict[str, dict[str, None]] = defaultdict(dict)
        for layout in layouts:
            for target, row in product(layout.targets, layout.rows):
                name = self.plan.systems[row.system].parts.get("ovc", row.system)
                for seed in row.seeds * (self.plan.systems[name].kind == "ovc"):
                    file = self.plan.paths.curve.format(
                        target=target, system=in_path(name), seed=seed
                    )
                    curves[name if len(layout.targets) == 1 else f"{name}, {target}"][file] = None
        return {label: list(files) for label, files in curves.items()}

    def _shown(self, row: TableRow, target: str, split: str) -> Shown:
        paths, system = self.plan.paths, self.plan.systems[row.system]
        run = {
            "target": target,
            "system": in_path(row.system),
            "seed": row.seeds[0],
            "split": split,
        }
        return Shown(
            name=row.system,
            degraded=row.degraded,
            sees_pictures=row.sees_pictures,
            outputs=paths.outputs.format(pictures="own", **run),
            attention=paths.attention.format(**run) if system.sees_objects else None,
            btg=paths.model.format(**run) if system.kind == "btg" else None,
            pruning=system.pruning,
        )
