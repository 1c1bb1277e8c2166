"""What each system needs. The rules ask these questions and hold no logic themselves."""

import re
from collections.abc import Iterable
from pathlib import Path

from groundmt.config.layers import Config
from groundmt.corpus.mixtures.mixture import Mixture
from groundmt.evaluation.metrics import metric_named
from groundmt.evaluation.metrics.base import Metric
from groundmt.pipeline.plans.objects import ObjectPlan
from groundmt.pipeline.plans.pictures import PictureSets
from groundmt.storage.paths import (
    Inputs,
    Paths,
    Wildcards,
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
        self.paths, self.locations = config.paths, config.locations
        self.targets, self.downloads = self.locations.targets, config.downloads
        self._val_backwards = Mixture((corpus.val,), (1,), backwards=True)
        chosen = filter(None, (system.mixture() for system in self.systems.values()))
        self.mixtures = {each.name: each for each in (*chosen, self._val_backwards)}
        self.mask_lexicon = self.locations.location(corpus.tag_lexicon) or self.paths.mask_lexicon
        self.pictures = PictureSets(corpus, self.locations, self.downloads)
        self.objects = ObjectPlan(corpus, self.paths, self.pictures)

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
        """The name of the job's system in the config, which a path may spell in another way."""
        return self._names[wildcards.system]

    def runs_network(self, wildcards: Wildcards) -> bool:
        """Whether the job's system is a network, or has one as a part."""
        return self.system(wildcards).traits.runs_network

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
            return {"text": f"{split} in {lang} (add that language to the corpus's `targets`)"}
        inputs = self.locations.text_of(split, lang)
        if corpus.missing == "drop" and not self.is_text_only(split):
            inputs["manifest"] = self.paths.manifest
        if corpus.tokenizer == "raw" and split != corpus.train:
            inputs["of_training"] = self.paths.of_training(self.paths.sentences)
        return filled(inputs, wildcards)

    def is_text_only(self, split: str) -> bool:
        """Whether a set is a further one with no pictures, whatever the rest of the corpus has."""
        return split in self.corpus.sets and not self.corpus.names_pictures(split)

    def mentions_of(self, split: str) -> str | list[str]:
        """A set's Entities phrases, if it can have any."""
        is_annotated = self.corpus.entities and not self.is_text_only(split)
        return self.paths.mentions.format(split=split) if is_annotated else []

    def lacking_entities(self) -> str | None:
        """What the user must add before Entities can be read. A wrong path is the job's to name."""
        if not (entities := self.corpus.entities):
            return "`entities`, or for masks alone a `tag_lexicon`"
        is_to_fetch = (
            self.corpus.origin == "multi30k" and not Path(self.locations.file(entities)).exists()
        )
        return f"Flickr30K Entities in {self.locations.file(entities)}" if is_to_fetch else None

    def source_inputs(self, wildcards: Wildcards, split: str = "", prefix: str = "") -> Inputs:
        """What the job's system is given of a set, or else of the job's own set.

        A job that reads two sets tells their inputs apart by a `prefix`.
        """
        system, split = self.system(wildcards), split or wildcards.split
        inputs: Inputs = {"pairs": self.paths.pairs.format(target=wildcards.target, split=split)}
        if system.degraded:
            inputs["degraded"] = self.paths.degraded.format(split=split)
        if system.traits.sees_pictures:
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
        return (
            self.fetched(self.corpus.grounding.embedding_model)
            if system.traits.embeds_words
            else []
        )

    def embedder_of_system(self, wildcards: Wildcards) -> list[str]:
        """The word embedder, if the job's system runs it while it translates."""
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
        if self.system(wildcards).degraded:
            inputs["masked_source"] = self.paths.degraded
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
