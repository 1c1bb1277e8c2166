"""The whole config. A stage's settings come in layers, and a later layer wins, key by key:
the defaults, the chosen corpus, the top level, the system.
"""

from collections.abc import Mapping
from functools import reduce
from typing import Annotated, Any, Self, cast

from pydantic import ConfigDict, Field, model_validator

from groundmt.planning.recipes import Corpus, Recipe, SystemEntry, SystemRecipe
from groundmt.settings.base import Name, Settings, unknown
from groundmt.settings.shared import Device
from groundmt.systems import KINDS
from groundmt.systems.base import SystemSettings
from groundmt.vision.detectors import DETECTORS
from groundmt.vision.detectors.base import Importer


class ClusterSettings(Settings):
    """What differs between clusters. A change reruns nothing."""

    model_config = ConfigDict(coerce_numbers_to_str=True)  # YAML reads `account: 4711` as a number.

    account: str | None = None
    """The Slurm account; else Snakemake guesses it."""
    partition: str | None = None
    """The partition of jobs without a GPU; else the default one."""
    gpu_partition: str | None = None
    """If given, each job that runs a network asks for one GPU there, and fails without it."""
    scale: Annotated[float, Field(gt=0)] = 1.0
    """A factor on every job's memory and run time."""


class Config(Recipe):
    """groundmt's config."""

    corpus: Name
    """The corpus to run, out of `corpora`."""
    data: str | None = None
    """The folder that holds the corpus's files."""
    device: Device = "auto"
    """Where networks run. `auto` takes a GPU if there is one. A change reruns nothing."""
    cluster: ClusterSettings = ClusterSettings()
    corpora: dict[Name, Corpus]
    """Corpora by name."""
    systems: dict[Name, SystemEntry]
    """Systems by name."""

    @property
    def resolved_device(self) -> Device:
        """The device for networks. A job that holds a cluster's GPU must use it."""
        return "cuda" if self.device == "auto" and self.cluster.gpu_partition else self.device

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.corpus not in self.corpora:
            raise ValueError(unknown("corpus", self.corpus, self.corpora))
        for name in self.systems:
            self.resolved_system(name)
        corpus = self.resolved_corpus()
        name, detector = corpus.detector, DETECTORS[corpus.detector]()
        if isinstance(detector, Importer) and not detector.stage(corpus, corpus.missing):
            raise ValueError(f"detector: {name} needs the corpus's `{name}` files")
        for table in corpus.tables.values():
            for name in (*table.systems, *table.repeated):
                self._check_system(name)
            for split in table.sets or ():
                if split not in corpus.all_sets[1:]:
                    raise ValueError(unknown("val or test set", split, corpus.all_sets[1:]))
        for name in corpus.report.tables:
            if name not in corpus.tables:
                raise ValueError(unknown("table", name, corpus.tables))
        return self

    def _check_system(self, name: str) -> None:
        system = self.resolved_system(name)
        for part_name, part in system.parts().items():
            self._check_system(part_name)
            if part.degraded != system.degraded:
                raise ValueError(f"system '{name}' and its part '{part_name}' differ in `degraded`")
        if problem := system.problem():
            raise ValueError(f"system '{name}': {problem}")

    def ancestry(self, name: str, heirs: tuple[str, ...] = ()) -> list[SystemEntry]:
        """The system's ancestors, oldest first, and then the system."""
        if name not in self.systems:
            raise ValueError(unknown("system", name, self.systems))
        if name in heirs:
            raise ValueError(f"system '{name}' extends itself")
        system = self.systems[name]
        parents = [system.extends] if isinstance(system.extends, str) else system.extends
        ancestors = [old for parent in parents for old in self.ancestry(parent, (*heirs, name))]
        return [*ancestors, system]

    def resolved_corpus(self) -> Corpus:
        """The chosen corpus, with the top level's settings over its own."""
        return Corpus.parse(_merged(_given(self.corpora[self.corpus]), _given(self, Recipe)))

    def resolved_system(self, name: str) -> SystemSettings:
        """A system as an object of its kind, with all layers of settings applied and its parts."""
        entry = self._layered(name)
        system = KINDS[entry.kind].among(entry, f"system '{name}'")
        for kind, part in system.part_names().items():
            if self._layered(part).kind != kind:
                raise ValueError(f"system '{name}': '{part}' is not of the kind {kind}")
            system.parts()[part] = self.resolved_system(part)
        return system

    def _layered(self, name: str) -> SystemEntry:
        shared = _given(self.resolved_corpus(), SystemRecipe)
        layers = reduce(_merged, map(_given, self.ancestry(name)), shared)
        return cast(SystemEntry, SystemEntry.parse(layers, f"system '{name}'"))


def _given(settings: Settings, part: type[Settings] | None = None) -> dict[str, Any]:
    """What the user wrote, without the defaults."""
    return settings.model_dump(exclude_unset=True, include=set(part.model_fields) if part else None)


def _merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _merged(base[key], value) if nested else value
    return merged
