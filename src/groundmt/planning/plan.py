"""What each system needs. The rules ask these questions and hold no logic themselves."""

import re
from collections.abc import Iterable
from pathlib import Path

from groundmt.corpus.locations import CorpusLocations
from groundmt.evaluation.metrics import METRICS
from groundmt.evaluation.metrics.base import Metric
from groundmt.planning.config import Config
from groundmt.planning.object_plan import ObjectPlan
from groundmt.planning.picture_sets import PictureSets
from groundmt.runtime import InputError
from groundmt.storage.paths import DOWNLOADS, Inputs, Paths, Wildcards, fill, in_path
from groundmt.systems import KINDS
from groundmt.systems.base import SystemSettings

_MAX_THREADS = 8
_HUB_NAME = r"\w[\w.-]*(?:/\w[\w.-]*)?"


class Plan:
    """The config, resolved for its chosen corpus. Most methods take a job's wildcards."""

    def __init__(self, config: Config) -> None:
        self.name, self.device, self.cluster = config.corpus, config.resolved_device, config.cluster
        self.corpus = corpus = config.resolved_corpus()
        self.systems = {name: config.resolved_system(name) for name in config.systems}
        self._names = {in_path(name): name for name in self.systems}
        self.targets = corpus.targets or (corpus.target,)
        self.paths = Paths(self.name, corpus.source, corpus.detector, corpus.train, corpus.val)
        self.downloads = corpus.origin == "multi30k" and config.data is None
        folder = DOWNLOADS if self.downloads else config.data or "."
        if corpus.origin == "demo":
            folder = self.paths.generated
        folders = Path(folder).expanduser(), Path(self.paths.splits)
        self.locations = CorpusLocations(corpus, self.targets, *folders)
        self.mask_lexicon = self.locations.location(corpus.tag_lexicon) or self.paths.mask_lexicon
        self.pictures = PictureSets(corpus, self.locations, self.downloads)
        self.objects = ObjectPlan(corpus, self.paths, self.pictures)
        if corpus.origin != "demo" and not self.downloads:
            self._require_text()

    def _require_text(self) -> None:
        if absent := [file for file in self.locations.given_files if not Path(file).exists()]:
            raise InputError(
                f"The corpus '{self.name}' lacks these files. Check `data` and the corpus's "
                "patterns.\n  " + "\n  ".join(absent)
            )

    def wildcard_patterns(self) -> dict[str, str]:
        """What each wildcard of a path may stand for."""
        return {
            "lang": r"[\w-]+",
            "target": r"[\w-]+",
            "extractor": any_of(self.objects.detected_sources),
            "shard": r"\d+",
            "words": "original|degraded",
            "btg": "btg|btg_degraded",
            "model": _HUB_NAME,
            "boundaries": "tagged|untagged",
            "system": any_of(self._names),
            "seed": r"\d+",
            "split": any_of(self.corpus.splits),
            "pictures": "own|shuffled",
            "table": any_of(self.corpus.tables),
        }

    def systems_of_kind(self, *kinds: str) -> str:
        """A wildcard's pattern for the systems of these kinds."""
        classes = [KINDS[kind] for kind in kinds]
        return any_of(in_path(name) for name in self.systems if type(self.systems[name]) in classes)

    def system(self, wildcards: Wildcards) -> SystemSettings:
        """The job's system."""
        return self.systems[self._names[wildcards.system]]

    def runs_network(self, wildcards: Wildcards) -> bool:
        """Whether the job's system is a network, or has one as a part."""
        system = self.system(wildcards)
        return any(each.is_network for each in (system, *system.parts().values()))

    def system_inputs(self, wildcards: Wildcards) -> Inputs:
        """What the job's system says that it is built from."""
        return _filled(self.system(wildcards).inputs(self.paths), wildcards)

    def source_inputs(self, wildcards: Wildcards, *splits: str) -> Inputs:
        """What the job's system is given of these sets, or else of the job's own set."""
        system = self.system(wildcards)
        inputs: Inputs = {"pairs": self.paths.pairs.format(target=wildcards.target)}
        if system.degraded:
            inputs["degraded"] = self.paths.degraded
        if system.sees_pictures():
            source = self.objects.source_of(system)
            inputs["objects"] = self.objects.shards(source, *(splits or [wildcards.split]))
        return inputs

    def lexicon_of_model(self, wildcards: Wildcards) -> str | list[str]:
        """The masker's lexicon for a degraded system, whose model keeps it to degrade new text."""
        return self.mask_lexicon if self.system(wildcards).degraded else []

    def metric(self, wildcards: Wildcards) -> Metric:
        """The job's metric, with its settings."""
        return METRICS[wildcards.metric].among(self.corpus)

    def metric_inputs(self, wildcards: Wildcards) -> Inputs:
        """What the job's metric reads, and the references' own files if the text is raw."""
        inputs = self.metric(wildcards).inputs(self.paths, self.system(wildcards))
        if self.corpus.tokenizer == "raw":
            inputs["raw_references"] = self.locations.texts(wildcards.split, wildcards.target)
        return _filled(inputs, wildcards)

    def cell(self, wildcards: Wildcards) -> dict[str, str]:
        """The fields of `evaluation.scoring.Cell`."""
        return dict(wildcards.items(), system=self._names[wildcards.system])

    def checkpoint(self, wildcards: Wildcards) -> str:
        """Where a long job saves its progress."""
        return self.paths.checkpoint.format(**wildcards)

    def fetched(self, model: str) -> list[str]:
        """The record that shows a hub model to be in the cache. A folder needs none."""
        on_hub = re.fullmatch(_HUB_NAME, model) and not Path(model).is_dir()
        return [self.paths.fetched.format(model=model)] if on_hub else []

    def of_each_set(self, pattern: str, wildcards: Wildcards) -> Inputs:
        """The sets' files that are gathered into the one that holds all sets."""
        parts = [pattern.format(split=split, **wildcards) for split in self.corpus.splits]
        return {"parts": parts, "like": parts[0]}

    def btg_pairs(self, wildcards: Wildcards) -> str:
        """The pairs that phrases are extracted from: the standard ones, or the degraded."""
        pattern = self.paths.pairs if wildcards.btg == "btg" else self.paths.degraded_pairs
        return pattern.format(target=wildcards.target)

    def extracted(self, pattern: str, **wildcards: str) -> list[str]:
        """The path of each shard of phrase extraction."""
        return [fill(pattern, shard=n, **wildcards) for n in range(self.corpus.extraction.shards)]

    @staticmethod
    def threads_of_long_job(cores: int) -> int:
        """The threads of a training or tuning. Jobs scale better, so room is left for a second."""
        return max(1, min(_MAX_THREADS, cores // 2))


def any_of(names: Iterable[str]) -> str:
    """A wildcard's pattern that matches these names alone."""
    return "|".join(map(re.escape, names)) or "(?!)"


def _filled(inputs: Inputs, wildcards: Wildcards) -> Inputs:
    """Fill in each single file's wildcards, which Snakemake does not do for a function's result."""
    return {
        name: fill(each, **wildcards) if isinstance(each, str) else each
        for name, each in inputs.items()
    }
