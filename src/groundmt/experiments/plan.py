"""What each system and table needs. The rules ask these questions and hold no logic themselves."""

import re
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any

from groundmt.errors import InputError
from groundmt.experiments.layout import Layout, TableRow, describe
from groundmt.experiments.paths import DOWNLOADS, Paths
from groundmt.experiments.sources import Sources
from groundmt.settings.config import Config, System

Wildcards = Any
Inputs = dict[str, str | list[str]]

_MAX_THREADS = 8


class Plan:
    def __init__(self, config: Config) -> None:
        self.name = config.corpus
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

    def tuning_inputs(self, wildcards: Wildcards) -> Inputs:
        tags = "tagged" if self.system(wildcards).grammar.boundary_tags else "untagged"
        return {
            name: getattr(self.paths, name).format(target=wildcards.target, tags=tags)
            for name in ("pairs", "phrases", "reordering", "ngrams")
        }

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
            rows=tuple(
                TableRow(system=name, degraded=system.degraded, sees_pictures=system.sees_pictures)
                for name, system in systems.items()
            ),
            sets=table.sets or self.corpus.tests,
            metrics=table.metrics,
            seeds=self.corpus.seeds,
            notes=tuple(describe(self.corpus, systems)),
        )

    def table_inputs(self, wildcards: Wildcards) -> Inputs:
        layout = self.table_layout(wildcards)
        scores = [
            self.paths.scores.format(
                target=target, system=row.system, seed=seed, split=split, pictures=pictures
            )
            for target, row, seed, split in product(
                layout.targets, layout.rows, layout.seeds, layout.sets
            )
            for pictures in ("own", "shuffled")
            if pictures == "own" or (row.sees_pictures and "shuffled_bleu" in layout.metrics)
        ]
        pairs = [self.paths.pairs.format(target=target) for target in layout.targets]
        return {"scores": scores, "pairs": pairs}


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, names)) or "(?!)"
