"""What each system needs. The rules ask these questions and hold no logic themselves."""

import re
import sys
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import get_args

from groundmt.errors import InputError
from groundmt.experiments.object_plan import ObjectPlan
from groundmt.experiments.paths import DOWNLOADS, Inputs, Paths, Wildcards, in_path
from groundmt.experiments.picture_sets import PictureSets
from groundmt.experiments.sources import Sources
from groundmt.settings.config import Config
from groundmt.settings.recipes import Metric, System

_MAX_THREADS = 8
_HUB_NAME = r"\w[\w.-]*(?:/\w[\w.-]*)?"


class Plan:
    def __init__(self, config: Config) -> None:
        self.name, self.device, self.cluster = config.corpus, config.resolved_device, config.cluster
        self.corpus = corpus = config.resolved_corpus()
        self.systems = {name: config.resolved_system(name) for name in config.systems}
        self._names = {in_path(name): name for name in self.systems}
        self.targets = corpus.targets or (corpus.target,)
        self.paths = Paths(self.name, corpus.source, corpus.detector)
        self.downloads = corpus.origin == "multi30k" and config.data is None
        folder = DOWNLOADS if self.downloads else config.data or "."
        if corpus.origin == "demo":
            folder = self.paths.generated
        folders = Path(folder).expanduser(), Path(self.paths.splits)
        self.sources = Sources(corpus, self.targets, *folders)
        self.pictures = PictureSets(self.sources, self.downloads)
        self.objects = ObjectPlan(corpus, self.paths, self.sources, self.pictures)
        if corpus.origin != "demo" and not self.downloads:
            self._require_text()

    def _require_text(self) -> None:
        if absent := [file for file in self.sources.given_files if not Path(file).exists()]:
            raise InputError(
                f"The corpus '{self.name}' lacks these files. Check `data` and the corpus's "
                "patterns.\n  " + "\n  ".join(absent)
            )

    def wildcard_patterns(self) -> dict[str, str]:
        return {
            "lang": r"[\w-]+",
            "target": r"[\w-]+",
            "extractor": _any_of(self.objects.from_pictures),
            "shard": r"\d+",
            "words": "original|degraded",
            "btg": "btg|btg_degraded",
            "model": _HUB_NAME,
            "tags": "tagged|untagged",
            "system": _any_of(map(in_path, self.systems)),
            "seed": r"\d+",
            "split": _any_of(self.corpus.splits),
            "pictures": "own|shuffled",
            "metric": _any_of(get_args(Metric)),
            "table": _any_of(self.corpus.tables),
        }

    @property
    def val_or_test(self) -> str:
        return _any_of(self.corpus.splits[1:])

    @property
    def any_source(self) -> str:
        """Of objects, whether it detects them or imports them."""
        return _any_of([*self.objects.from_pictures, *self.objects.importers])

    def of_each_set(self, pattern: str, wildcards: Wildcards) -> Inputs:
        """What is gathered into the file that holds all sets."""
        parts = [pattern.format(split=split, **wildcards) for split in self.corpus.splits]
        return {"parts": parts, "like": parts[0]}

    def systems_of_kind(self, *kinds: str) -> str:
        return _any_of(
            in_path(name) for name, system in self.systems.items() if system.kind in kinds
        )

    def network_of(self, system: System) -> System:
        """A joined system's neural part, which decides what it sees; any other system itself."""
        return self.systems[system.ovc] if system.kind == "joined" else system

    def runs_network(self, wildcards: Wildcards) -> bool:
        return self.system(wildcards).kind in ("ovc", "joined")

    def fetched(self, model: str) -> list[str]:
        """What shows that a hub model is in the cache. A folder needs nothing."""
        on_hub = re.fullmatch(_HUB_NAME, model) and not Path(model).is_dir()
        return [self.paths.fetched.format(model=model)] if on_hub else []

    def system(self, wildcards: Wildcards) -> System:
        return self.systems[self._names[wildcards.system]]

    def cell(self, wildcards: Wildcards) -> dict[str, str]:
        """The fields of `scoring.Cell`."""
        return dict(wildcards.items(), system=self._names[wildcards.system])

    def source_inputs(self, wildcards: Wildcards, *splits: str) -> Inputs:
        """What a system is given of these sets, or else of the job's own."""
        system = self.network_of(self.system(wildcards))
        inputs: Inputs = {"pairs": self.paths.pairs.format(target=wildcards.target)}
        if system.degraded:
            inputs["degraded"] = self.paths.degraded
        if system.sees_pictures:
            source = self.objects.source_of(system)
            inputs["objects"] = self.objects.shards(source, *splits or [wildcards.split])
        return inputs

    def training_inputs(self, wildcards: Wildcards) -> Inputs:
        system = self.system(wildcards)
        inputs = self.source_inputs(wildcards, self.corpus.train, self.corpus.val)
        inputs |= self.degradation_inputs(wildcards)
        if system.network.hard_masking:
            splits = self.corpus.train, self.corpus.val
            inputs["visibility"] = [self.visibility(system, split) for split in splits]
        if system.objective.masking_loss != "none":
            inputs["relevance"] = self.relevance(self.corpus.train)
        if system.network.own_fusion:
            inputs["fusion_code"] = _file_of_module(system.network.fusion.partition(":")[0])
        if system.objective.vision_weighted:
            inputs["weights"] = self.paths.word_weights.format(target=wildcards.target)
        return inputs

    @property
    def tag_lexicon(self) -> str:
        return self.sources.location(self.corpus.tag_lexicon) or self.paths.tag_lexicon

    def degradation_inputs(self, wildcards: Wildcards) -> dict[str, str]:
        """A model keeps the tagger, to degrade new text as its training text was."""
        inputs = {"degraded": self.paths.degraded, "lexicon": self.tag_lexicon}
        return inputs if self.system(wildcards).degraded else {}

    def parts(self, wildcards: Wildcards) -> dict[str, str]:
        """The models that a joined system is made of, which have its seed."""
        return {
            kind: self.paths.model.format(
                target=wildcards.target, system=in_path(name), seed=wildcards.seed
            )
            for kind, name in self.system(wildcards).parts.items()
        }

    def given_outputs(self, wildcards: Wildcards) -> str:
        """Another toolkit's translations."""
        pattern = self.system(wildcards).outputs or ""
        values = {"{split}": wildcards.split, "{lang}": wildcards.target, "{seed}": wildcards.seed}
        for field, value in values.items():
            pattern = pattern.replace(field, value)
        return str(Path(pattern).expanduser())

    def raw_references(self, wildcards: Wildcards) -> list[str]:
        is_raw = self.corpus.tokenizer == "raw"
        return self.sources.texts(wildcards.split, wildcards.target) if is_raw else []

    def btg_pairs(self, wildcards: Wildcards) -> str:
        pattern = self.paths.pairs if wildcards.btg == "btg" else self.paths.degraded_pairs
        return pattern.format(target=wildcards.target)

    def relevance(self, split: str) -> str:
        """d for L_m, which is from the original words."""
        return self.paths.relevance.format(split=split, words="original")

    def visibility(self, system: System, split: str) -> str:
        """d for hard masking, which is from the words that the system is given."""
        words = "degraded" if system.degraded else "original"
        return self.paths.relevance.format(split=split, words=words)

    def extracted(self, pattern: str, btg: str = "{btg}", tags: str = "{tags}") -> list[str]:
        """The path of each shard of phrase extraction."""
        return [
            pattern.format(target="{target}", btg=btg, tags=tags, shard=shard)
            for shard in range(self.corpus.extraction.shards)
        ]

    def untuned(self, wildcards: Wildcards) -> str:
        system = self.system(wildcards)
        tags = "tagged" if system.grammar.boundary_tags else "untagged"
        btg = "btg_degraded" if system.degraded else "btg"
        return self.paths.untuned.format(target=wildcards.target, btg=btg, tags=tags)

    def scored_outputs(self, wildcards: Wildcards) -> Inputs:
        own, shuffled = (
            self.paths.outputs.format(pictures=pictures, **wildcards)
            for pictures in ("own", "shuffled")
        )
        if wildcards.metric == "awareness":
            return {"outputs": own, "shuffled": shuffled}
        return {"outputs": shuffled if wildcards.metric == "shuffled_bleu" else own}

    def checkpoint(self, wildcards: Wildcards) -> str:
        return self.paths.checkpoint.format_map(dict(wildcards.items()))

    @staticmethod
    def threads_of_long_job(cores: int) -> int:
        """Threads scale worse than jobs do, so leave room for a second job."""
        return max(1, min(_MAX_THREADS, cores // 2))


def _file_of_module(module: str) -> str:
    """Found without importing it: in the working folder first, and then among the packages."""
    name = module.replace(".", "/")
    for place, file in product(["", *sys.path], [f"{name}.py", f"{name}/__init__.py"]):
        if Path(place, file).is_file():
            return str(Path(place, file))
    return f"{name}.py"  # Snakemake reports it as missing.


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, names)) or "(?!)"
