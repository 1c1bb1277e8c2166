"""What each system and table needs. The rules ask these questions and hold no logic themselves."""

import re
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any, get_args

from groundmt.errors import InputError
from groundmt.experiments.layout import Layout, TableRow, describe
from groundmt.experiments.paths import DOWNLOADS, Paths
from groundmt.experiments.sources import Sources
from groundmt.settings.config import Config, Metric, System

Wildcards = Any
Inputs = dict[str, str | list[str]]

_MAX_THREADS = 8


class Plan:
    def __init__(self, config: Config) -> None:
        self.name, self.device = config.corpus, config.device
        self.corpus = corpus = config.resolved_corpus()
        self.systems = {name: config.resolved_system(name) for name in config.systems}
        self.targets = corpus.targets or (corpus.target,)
        self.paths = Paths(self.name, corpus.source, corpus.detector)
        self.downloads = corpus.origin == "multi30k" and config.data is None
        folder = DOWNLOADS if self.downloads else config.data or "."
        if corpus.origin == "demo":
            folder = self.paths.generated
        self.sources = Sources(corpus, Path(folder).expanduser())
        if corpus.origin != "demo" and not self.downloads:
            self._require_text()

    def _require_text(self) -> None:
        files = {file for target in self.targets for file in self.sources.text_files(target)}
        if absent := sorted(file for file in files if not Path(file).exists()):
            raise InputError(
                f"The corpus '{self.name}' lacks these files. Check `data` and the corpus's "
                "patterns.\n  " + "\n  ".join(absent)
            )

    def wildcard_patterns(self) -> dict[str, str]:
        return {
            "lang": r"[\w-]+",
            "target": r"[\w-]+",
            "extractor": "detr|boxes|image",
            "shard": r"\d+",
            "words": "original|degraded",
            "tags": "tagged|untagged",
            "system": _any_of(self.systems),
            "seed": r"\d+",
            "split": _any_of(self.corpus.splits),
            "pictures": "own|shuffled",
            "metric": _any_of(get_args(Metric)),
            "table": _any_of(self.corpus.tables),
        }

    def systems_of_kind(self, kind: str) -> str:
        return _any_of(name for name, system in self.systems.items() if system.kind == kind)

    def system(self, wildcards: Wildcards) -> System:
        return self.systems[wildcards.system]

    def shards(self, extractor: str) -> list[str]:
        return [
            self.paths.objects.format(extractor=extractor, shard=shard)
            for shard in range(self.corpus.vision.shards)
        ]

    def source_inputs(self, wildcards: Wildcards) -> Inputs:
        """What a system is given, in training and in translation alike."""
        system = self.system(wildcards)
        inputs: Inputs = {"pairs": self.paths.pairs.format(target=wildcards.target)}
        if system.degraded:
            inputs["degraded"] = self.paths.degraded
        if system.sees_pictures:
            whole_image = system.network.regions == "image"
            inputs["objects"] = self.shards("image" if whole_image else self.corpus.detector)
        return inputs

    def training_inputs(self, wildcards: Wildcards) -> Inputs:
        system, inputs = self.system(wildcards), self.source_inputs(wildcards)
        if system.network.hard_masking:
            given = "degraded" if system.degraded else "original"
            inputs["visibility"] = self.paths.relevance.format(words=given)
        if system.objective.masking_loss != "none":
            inputs["relevance"] = self.paths.relevance.format(words="original")
        if system.objective.vision_weighted:
            inputs["weights"] = self.paths.word_weights.format(target=wildcards.target)
        return inputs

    def extracted(self, pattern: str, tags: str = "{tags}") -> list[str]:
        """The path of each shard of phrase extraction."""
        return [
            pattern.format(target="{target}", tags=tags, shard=shard)
            for shard in range(self.corpus.extraction.shards)
        ]

    def untuned(self, wildcards: Wildcards) -> str:
        tags = "tagged" if self.system(wildcards).grammar.boundary_tags else "untagged"
        return self.paths.untuned.format(target=wildcards.target, tags=tags)

    def scored_outputs(self, wildcards: Wildcards) -> str:
        pictures = "shuffled" if wildcards.metric == "shuffled_bleu" else "own"
        return self.paths.outputs.format(pictures=pictures, **wildcards)

    def checkpoint(self, wildcards: Wildcards) -> str:
        return self.paths.checkpoint.format_map(dict(wildcards.items()))

    @staticmethod
    def threads_of_long_job(cores: int) -> int:
        """Threads scale worse than jobs do, so leave room for a second job."""
        return max(1, min(_MAX_THREADS, cores // 2))

    def table_layout(self, wildcards: Wildcards) -> Layout:
        table = self.corpus.tables[wildcards.table]
        systems = {name: self.systems[name] for name in table.systems}
        return Layout(
            title=f"{wildcards.table} on {self.name}",
            source=self.corpus.source,
            targets=self.targets,
            rows=tuple(self._row(name, name in table.repeated) for name in table.systems),
            sets=table.sets or self.corpus.tests,
            metrics=table.metrics,
            baseline=table.baseline,
            published=table.published,
            published_on=table.published_on,
            notes=(*table.notes, *describe(self.corpus, systems)),
        )

    def _row(self, name: str, repeated: bool) -> TableRow:
        system = self.systems[name]
        return TableRow(
            system=name,
            seeds=tuple(sorted({*self.corpus.seeds, *self.corpus.repeat_seeds * repeated})),
            degraded=system.degraded,
            sees_pictures=system.sees_pictures,
            tagged=system.kind == "btg" and system.grammar.boundary_tags,
        )

    def table_inputs(self, wildcards: Wildcards) -> Inputs:
        layout = self.table_layout(wildcards)
        scores = [
            self.paths.scores.format(
                target=target, system=row.system, seed=seed, split=split, metric=metric
            )
            for target, row, split, metric in product(
                layout.targets, layout.rows, layout.sets, layout.metrics
            )
            for seed in row.seeds
            if not row.why_without(metric)
        ]
        pairs = [self.paths.pairs.format(target=target) for target in layout.targets]
        return {"scores": scores, "pairs": pairs}

    def table_files(self, name: str) -> list[str]:
        """What the table's name stands for, as a target."""
        plots = [self.paths.window_plot["png"].format(target=target) for target in self.targets]
        table = self.paths.tables["md"].format(table=name)
        return [table, *plots * self.corpus.tables[name].window_plot]


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, names)) or "(?!)"
