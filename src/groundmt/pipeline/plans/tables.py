"""What each table, and the report, needs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from groundmt.config.schema import Table
from groundmt.evaluation.metrics import metric_named
from groundmt.pipeline.plans.plan import Plan
from groundmt.pipeline.plans.seen import SeenPlan
from groundmt.reporting.layout import TableLayout, TableRow
from groundmt.storage.paths import Inputs, Wildcards, files_in, fill, in_path
from groundmt.systems import KINDS
from groundmt.systems.base import SystemSettings
from groundmt.vision.detectors import DETECTORS

GENERATED = "The demo corpus is generated from a seed. Its scores say nothing about real text."


@dataclass(frozen=True)
class TablePlan:
    """Answers the rules' questions about tables."""

    plan: Plan

    def layout(self, name: str) -> TableLayout:
        """A table's rows, columns and notes."""
        plan, corpus = self.plan, self.plan.corpus
        table = corpus.tables[name]
        planned = {
            "title": f"{name} on {plan.name}",
            "source": corpus.source,
            "targets": self._targets(table),
            "rows": [self._row(system, table) for system in table.systems],
            "sets": table.sets_in(corpus),
            "val": corpus.val,
            "notes": [*table.notes, *self._notes(name)],
        }
        return TableLayout.among([*table, *planned.items()])

    def _targets(self, table: Table) -> tuple[str, ...]:
        return self.plan.corpus.targets or table.targets or self.plan.targets

    def systems(self, name: str) -> dict[str, SystemSettings]:
        """A table's systems, and all that they need, by name."""
        return self.plan.config.systems_behind(self.plan.corpus.tables[name].systems)

    def mixtures(self, name: str) -> dict[str, list[str]]:
        """The pairs that a table's systems have chosen to train on, each with those systems."""
        users, targets = defaultdict(list), self._targets(self.plan.corpus.tables[name])
        for key, system in self.systems(name).items():
            if (mixture := system.mixture()) and not mixture.backwards:
                pairs = fill(self.plan.paths.pairs, split=mixture.name)
                for target in targets:
                    users[fill(pairs, target=target)].append(key)
        return dict(users)

    def built_from(self, name: str) -> list[str]:
        """The patterns of what a table's systems say that they are built from, or are given."""
        paths, systems = self.plan.paths, self.systems(name).values()
        degraded = [paths.degraded for system in systems if system.degraded]
        return files_in([degraded, *(system.inputs(paths) for system in systems)])

    def relevance(self, name: str) -> list[str]:
        """The files of d that a table's systems are trained with."""
        paths = self.plan.paths
        both = paths.relevance_of(paths.train), paths.relevance_of(paths.train, degraded=True)
        return [file for file in self.built_from(name) if file in both]

    def _row(self, name: str, table: Table) -> TableRow:
        system, corpus = self.plan.systems[name], self.plan.corpus
        is_set = "seeds" in corpus.model_fields_set
        seeds = set(table.seeds if table.seeds and not is_set else corpus.seeds)
        if name in table.repeated:
            seeds.update(corpus.repeat_seeds)
        skipped = {key: why for key in table.metrics if (why := metric_named(key).why_not(system))}
        runs = tuple(sorted(seeds)) if system.traits.has_seeds else (min(seeds),)
        return TableRow(
            system=name,
            seeds=runs,
            degraded=system.degraded,
            skipped=skipped,
            description=system.description(),
            use_of_val=system.traits.use_of_val,
        )

    def _notes(self, name: str) -> Iterator[str]:
        """How the table's systems were made, as their kinds and their detectors say."""
        corpus, objects, systems = self.plan.corpus, self.plan.objects, self.systems(name)
        if corpus.origin == "demo":
            yield GENERATED
        if hold_out := corpus.hold_out:
            plus = f", and those of {hold_out.plus}" if hold_out.plus else ""
            yield f"{corpus.tests[0]} has {hold_out.pictures:,} held-out training pictures{plus}."
        if corpus.missing == "drop":
            yield "Only sentences whose picture is present are used."
        if corpus.missing == "blank":
            yield "A sentence whose picture is missing is given no objects."
        for kind in KINDS.values():
            if of_kind := {key: each for key, each in systems.items() if type(each) is kind}:
                yield from kind.notes(of_kind)
        has_filler = any(system.fills_masks for system in systems.values())
        if has_filler and corpus.filler.further_captions and corpus.entities:
            yield "Fillers are also trained on the training pictures' other captions in Entities."
        sources = {
            key: objects.source_of(s) for key, s in systems.items() if s.traits.sees_pictures
        }
        for named, detector in DETECTORS.items():
            users = [key for key, source in sources.items() if named in source.split(".")]
            if users and detector.note:
                fields = objects.detector(named).note_fields(corpus)
                yield detector.note.format(**fields, systems=", ".join(users))
                if corpus.vision.extractor(named).one_per_name:
                    yield "A picture has at most one object of each name."
        if self.relevance(name) or self.plan.paths.word_weights in self.built_from(name):
            model, gamma = corpus.grounding.embedding_model, corpus.grounding.gamma
            yield f"Word similarity is from {model}, with gamma: {gamma}."

    def scored_sets(self, name: str) -> list[tuple[str, str]]:
        """Each target language of a table, with each of its sets that exists in that language."""
        layout, corpus = self.layout(name), self.plan.corpus
        both = product(layout.targets, layout.sets)
        return [(target, split) for target, split in both if split in corpus.sets_in(target)]

    def inputs(self, wildcards: Wildcards) -> Inputs:
        """A table's scores, and the artifacts that its notes describe."""
        paths, layout = self.plan.paths, self.layout(wildcards.table)
        scored = self.scored_sets(wildcards.table)
        scores = [
            paths.scores.format(
                target=target, system=in_path(row.system), seed=seed, split=split, metric=metric
            )
            for target, row, split, metric in product(
                layout.targets, layout.rows, layout.sets, layout.metrics
            )
            for seed in row.seeds
            if (target, split) in scored and metric not in row.skipped
            if metric_named(metric).applies_to(self.plan.corpus, split)
        ]
        counted = [*product(layout.targets, [paths.train]), *scored]
        is_degraded = any(row.degraded for row in layout.rows)
        mixtures = list(self.mixtures(wildcards.table))
        seen = [paths.seen.format(target=target, split=split) for target, split in scored]
        seen += (
            paths.seen_by_system.format(target=target, split=split, system=in_path(row.system))
            for (target, split), row in product(scored, layout.rows)
            if SeenPlan(self.plan).has_more_than_all(row.system, target)
        )
        return {
            "watched": mixtures,
            "seen": seen,
            "scores": scores,
            "pairs": [paths.pairs.format(target=target, split=split) for target, split in counted],
            "relevance": self.relevance(wildcards.table),
            "degraded": [paths.degraded.format(split=s) for s in layout.sets]
            if is_degraded
            else [],
        }

    def files(self, name: str) -> list[str]:
        """The files that a table's name stands for, as a target."""
        paths = self.plan.paths
        files = [paths.tables["md"].format(table=name)]
        if self.plan.corpus.tables[name].window_plot:
            files += [paths.window_plot["png"].format(target=each) for each in self.plan.targets]
        return files
