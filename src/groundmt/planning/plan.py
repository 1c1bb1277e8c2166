"""What each system needs. The rules ask these questions and hold no logic themselves."""

import re
from collections.abc import Iterable
from pathlib import Path

from groundmt.corpus.locations import CorpusLocations
from groundmt.corpus.mixtures.mixture import Mixture
from groundmt.evaluation.metrics import metric_named
from groundmt.evaluation.metrics.base import Metric
from groundmt.planning.config import Config
from groundmt.planning.object_plan import ObjectPlan
from groundmt.planning.picture_sets import PictureSets
from groundmt.runtime import InputError
from groundmt.storage.paths import (
    DOWNLOADS,
    Inputs,
    Paths,
    Wildcards,
    files_in,
    fill,
    filled,
    in_path,
)
from groundmt.systems import KINDS
from groundmt.systems.base import SystemSettings

_MAX_THREADS = 8
_HUB_NAME = r"\w[\w.-]*(?:/\w[\w.-]*)?"


class Plan:
    """The config, resolved for its chosen corpus. Most methods take a job's wildcards."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.name, self.device, self.cluster = config.corpus, config.resolved_device, config.cluster
        self.corpus = corpus = config.resolved_corpus()
        self.systems = config.resolved_systems
        self._names = {in_path(name): name for name in self.systems}
        self.targets = corpus.targets or (corpus.target,)
        self.paths = Paths(self.name, corpus.source, corpus.detector, corpus.train, corpus.val)
        self._val_backwards = Mixture((corpus.val,), (1,), backwards=True)
        chosen = filter(None, (system.mixture() for system in self.systems.values()))
        self.mixtures = {each.name: each for each in (*chosen, self._val_backwards)}
        self.downloads = corpus.origin == "multi30k" and config.data is None
        own_folder = Path(config.data or ".").expanduser()
        folder = Path(DOWNLOADS) if self.downloads else own_folder
        if corpus.origin == "demo":
            folder = Path(self.paths.generated)
        folders = folder, own_folder, Path(self.paths.splits)
        self.locations = CorpusLocations(corpus, self.targets, *folders)
        self.mask_lexicon = self.locations.location(corpus.tag_lexicon) or self.paths.mask_lexicon
        self.pictures = PictureSets(corpus, self.locations, self.downloads)
        self.objects = ObjectPlan(corpus, self.paths, self.pictures)
        if corpus.origin != "demo" and not self.downloads:
            self._require_text()

    def _require_text(self) -> None:
        files = files_in(list(map(self.locations.given_files, self.corpus.splits)))
        if absent := [file for file in files if not Path(file).exists()]:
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
            "btg": f"(?:(?:{any_of(self.mixtures)})/)?btg(?:_degraded)?",
            "model": _HUB_NAME,
            "boundaries": "tagged|untagged",
            "system": any_of(self._names),
            "seed": r"\d+",
            "split": any_of(self.corpus.all_sets),
            "pictures": "own|shuffled",
            "sight": "picture|text",
            "table": any_of(self.corpus.tables),
        }

    def systems_of_kind(self, *kinds: str) -> str:
        """A wildcard's pattern for the systems of these kinds."""
        classes = [KINDS[kind] for kind in kinds]
        return any_of(in_path(name) for name in self.systems if type(self.systems[name]) in classes)

    def system(self, wildcards: Wildcards) -> SystemSettings:
        """The job's system."""
        return self.systems[self.name_of_system(wildcards)]

    def name_of_system(self, wildcards: Wildcards) -> str:
        """Its name in the config, which a path may spell in another way."""
        return self._names[wildcards.system]

    def runs_network(self, wildcards: Wildcards) -> bool:
        """Whether the job's system is a network, or has one as a part."""
        return self.system(wildcards).runs_network()

    def paths_of(self, system: SystemSettings) -> Paths:
        """The paths in which `train` and `val` are a system's own."""
        if not (mixture := system.mixture()):
            return self.paths
        val = self._val_backwards.name if mixture.backwards else None
        return self.paths.of_mixture(mixture.name, val)

    def system_inputs(self, wildcards: Wildcards) -> Inputs:
        """What the job's system says that it is built from."""
        system = self.system(wildcards)
        return filled(system.inputs(self.paths_of(system)), wildcards)

    def text_inputs(self, wildcards: Wildcards) -> Inputs:
        """What the job's set is tokenised from, in the job's language."""
        corpus, split, lang = self.corpus, wildcards.split, wildcards.lang
        if self.locations.is_laid_out(split) and lang not in (corpus.source, *self.targets):
            raise InputError(
                f"{split} is not laid out in {lang}. Add that to the corpus's `targets`."
            )
        inputs = self.locations.text_of(split, lang)
        if corpus.missing == "drop" and not self.is_text_only(split):
            inputs["manifest"] = self.paths.manifest
        if corpus.tokenizer == "raw" and split != corpus.train:
            inputs["of_training"] = self.paths.of_training(self.paths.sentences)
        return filled(inputs, wildcards)

    def is_text_only(self, split: str) -> bool:
        """Whether it is a further set with no pictures, whatever the rest of the corpus has."""
        return split in self.corpus.sets and not self.corpus.names_pictures(split)

    def mentions_of(self, split: str) -> str | list[str]:
        """A set's Entities phrases, if it can have any."""
        is_annotated = self.corpus.entities and not self.is_text_only(split)
        return self.paths.mentions.format(split=split) if is_annotated else []

    def source_inputs(self, wildcards: Wildcards, split: str = "", prefix: str = "") -> Inputs:
        """What the job's system is given of a set, or else of the job's own set.

        A job that reads two sets tells their inputs apart by a `prefix`.
        """
        system, split = self.system(wildcards), split or wildcards.split
        inputs: Inputs = {"pairs": self.paths.pairs.format(target=wildcards.target, split=split)}
        if system.degraded:
            inputs["degraded"] = self.paths.degraded.format(split=split)
        if system.sees_pictures():
            source, sets = self.objects.source_of(system), [split]
            if split in self.mixtures:
                sets = list(filter(self.corpus.names_pictures, self.mixtures[split].sets))
            inputs["objects"] = [file for s in sets for file in self.objects.shards(source, s)]
        return {prefix + name: files for name, files in inputs.items()}

    def raw_source(self, wildcards: Wildcards) -> list[str] | str:
        """The source text of the job's set, if it was not given as tokens."""
        if self.corpus.tokenizer == "pretokenized":
            return []
        return self.locations.texts(wildcards.split, self.corpus.source)[0]

    def embedder_of(self, system: SystemSettings) -> list[str]:
        """The word embedder, if a system runs it while it translates."""
        return self.fetched(self.corpus.grounding.embedding_model) if system.embeds_words() else []

    def embedder_of_system(self, wildcards: Wildcards) -> list[str]:
        """The same for the job's system."""
        return self.embedder_of(self.system(wildcards))

    def lexicon_of_model(self, wildcards: Wildcards) -> str | list[str]:
        """The masker's lexicon for a degraded system, whose model keeps it to degrade new text."""
        return self.mask_lexicon if self.system(wildcards).degraded else []

    def metrics(self, decodes: bool) -> str:
        """A wildcard's pattern for the metrics that need a compute node, or for the others."""
        return any_of(n for n in self.corpus.all_metrics if metric_named(n).decodes == decodes)

    def metric(self, wildcards: Wildcards) -> Metric:
        """The job's metric, with its settings."""
        return metric_named(wildcards.metric).among(self.corpus)

    def metric_inputs(self, wildcards: Wildcards) -> Inputs:
        """What the job's metric reads, and the set's own files if the text is raw."""
        metric = self.metric(wildcards)
        inputs = metric.inputs(self.paths, self.system(wildcards))
        inputs["watched"] = metric.own_files()
        if self.corpus.tokenizer == "raw":
            inputs["raw_references"] = self.locations.texts(wildcards.split, wildcards.target)
            inputs["raw_source"] = self.raw_source(wildcards)
        return filled(inputs, wildcards)

    def cell(self, wildcards: Wildcards) -> dict[str, str]:
        """The fields of `evaluation.scoring.Cell`."""
        return dict(wildcards.items(), system=self.name_of_system(wildcards))

    def checkpoint(self, wildcards: Wildcards) -> str:
        """Where a long job saves its progress."""
        return self.paths.checkpoint.format(**wildcards)

    def fetched(self, model: str | None) -> list[str]:
        """A pretrained model as a job's input: its folder, or the note of its download."""
        if not model:
            return []
        if Path(model).is_dir():
            return [model]
        return [self.paths.fetched.format(model=model)] if re.fullmatch(_HUB_NAME, model) else []

    def spacy_folder(self) -> list[str]:
        """The masker's spaCy pipeline, if that is a folder and not a package."""
        name = self.corpus.degradation.spacy_model
        return [name] if name and Path(name).is_dir() else []

    def of_each_set(self, pattern: str, wildcards: Wildcards) -> Inputs:
        """The files of the training set, val and the tests, which are gathered into one."""
        corpus = self.corpus
        present = corpus.sets_in(wildcards.get("target") or wildcards.get("lang") or corpus.source)
        splits = [split for split in corpus.splits if split in present]
        if pattern == self.paths.masked_words:
            splits.remove(corpus.train)
        parts = [pattern.format(split=split, **wildcards) for split in splits]
        return {"parts": parts, "like": parts[0]}

    def extracted(self, pattern: str, **wildcards: str) -> list[str]:
        """The path of each shard of phrase extraction."""
        return [fill(pattern, shard=n, **wildcards) for n in range(self.corpus.extraction.shards)]

    @staticmethod
    def threads_of_long_job(cores: int) -> int:
        """The threads of a long job. Jobs scale better, so room is left for a second."""
        return max(1, min(_MAX_THREADS, cores // 2))


def any_of(names: Iterable[str]) -> str:
    """A wildcard's pattern that matches these names alone."""
    return "|".join(map(re.escape, names)) or "(?!)"
