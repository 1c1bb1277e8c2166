"""The whole config. A stage's settings come in layers, and a later layer wins, key by key:
the defaults, the chosen corpus, the top level, the system.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property, reduce
from itertools import chain
from pathlib import Path
from typing import Any, Self, cast

from pydantic import model_validator

from groundmt.config import sweeps
from groundmt.config.buildable import check_sets_of_table, check_system, needed_systems
from groundmt.config.schema import ClusterSettings, Corpus, Recipe, SystemEntry, SystemRecipe, Table
from groundmt.corpus.locations import CorpusLocations
from groundmt.corpus.mixtures.mixture import BACKWARDS
from groundmt.settings.base import Name, Settings, unknown
from groundmt.settings.shared import Device
from groundmt.storage.paths import DOWNLOADS, Paths
from groundmt.systems import KINDS
from groundmt.systems.base import SystemContext, SystemSettings
from groundmt.vision.detectors import DETECTORS
from groundmt.vision.detectors.base import Importer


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
        corpus, systems = self.resolved_corpus(), self.resolved_systems
        name, detector = corpus.detector, DETECTORS[corpus.detector]()
        if isinstance(detector, Importer) and not detector.stage(corpus, corpus.missing):
            raise ValueError(f"detector: {name} needs the corpus's `{name}` files")
        for table in corpus.tables.values():
            for name in (*table.systems, *table.repeated):
                check_system(name, systems, corpus, self._swept)
            check_sets_of_table(table, corpus)
            if table.baseline and table.baseline not in table.systems:  # Sweeps are rows by now.
                raise ValueError(unknown("row", table.baseline, table.systems))
        for name in corpus.report.tables:
            if name not in corpus.tables:
                raise ValueError(unknown("table", name, corpus.tables))
        return self

    def ancestry(self, name: str, heirs: tuple[str, ...] = ()) -> list[SystemEntry]:
        """The system's ancestors, oldest first, and then the system."""
        if name in heirs:
            raise ValueError(f"system '{name}' extends itself")
        if name not in self.systems:
            swept = name.partition(sweeps.SEPARATOR)[0]
            known = self._variants(swept, (*heirs, name)) if swept in self.systems else {}
            if name not in known:
                raise ValueError(unknown("system", name, [*self.systems, *known]))
            values = SystemEntry.parse(
                reduce(merged_layers, known[name]), f"the sweep of '{swept}'"
            )
            return [*self.ancestry(swept), cast(SystemEntry, values)]
        system = self.systems[name]
        parents = [system.extends] if isinstance(system.extends, str) else system.extends
        ancestors = [old for parent in parents for old in self.ancestry(parent, (*heirs, name))]
        return [*ancestors, system]

    def _variants(self, name: str, heirs: tuple[str, ...] = ()) -> dict[str, list[dict[str, Any]]]:
        return sweeps.variants(name, sweeps.inherited(map(_given, self.ancestry(name, heirs))))

    @cached_property
    def _swept(self) -> dict[str, list[str]]:
        """For each system that has a sweep, the names of its rows."""
        return {name: rows for name in self.systems if (rows := [*self._variants(name)])}

    @cached_property
    def system_names(self) -> list[str]:
        """The names under `systems`, and those of their sweeps' rows."""
        return [*self.systems, *chain(*self._swept.values())]

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus.parse(merged_layers(_given(self.corpora[self.corpus]), _given(self, Recipe)))

    def resolved_corpus(self) -> Corpus:
        """The chosen corpus, with the top level's settings over its own, and its sweeps as rows."""
        return self._corpus_with_rows

    @cached_property
    def _corpus_with_rows(self) -> Corpus:
        tables = {name: self._with_rows(table) for name, table in self._corpus.tables.items()}
        return self._corpus.model_copy(update={"tables": tables})

    @property
    def downloads(self) -> bool:
        """Whether the chosen corpus's text is fetched, and not given."""
        return self._corpus.origin == "multi30k" and self.data is None

    @cached_property
    def paths(self) -> Paths:
        """Where the chosen corpus's results lie."""
        corpus = self._corpus
        return Paths(self.corpus, corpus.source, corpus.detector, corpus.train, corpus.val)

    @cached_property
    def locations(self) -> CorpusLocations:
        """Where the chosen corpus's own files lie."""
        corpus, own = self.resolved_corpus(), Path(self.data or ".").expanduser()
        folder = Path(DOWNLOADS) if self.downloads else own
        if corpus.origin == "demo":
            folder = Path(self.paths.generated)
        targets = corpus.targets or (corpus.target,)
        return CorpusLocations(corpus, targets, folder, own, Path(self.paths.splits))

    def systems_behind(self, names: Iterable[str]) -> dict[str, SystemSettings]:
        """These systems, and all that they need, by name."""
        needed = list(names)
        for name in needed:
            needed += needed_systems(self.resolved_systems[name], self._corpus)
        return {name: self.resolved_systems[name] for name in needed}

    def _with_rows(self, table: Table) -> Table:
        """A sweep that is the baseline stands for its first row."""
        changes: dict[str, object] = {
            key: tuple(row for name in names for row in self._swept.get(name, [name]))
            for key, names in (("systems", table.systems), ("repeated", table.repeated))
            if self._swept.keys() & {*names}
        }
        if table.baseline in self._swept:
            changes["baseline"] = self._swept[table.baseline][0]
        return table.model_copy(update=changes)

    @cached_property
    def resolved_systems(self) -> dict[str, SystemSettings]:
        """All systems by name, with those that are trained backwards for a monolingual set."""
        systems, waiting = {}, [*self.system_names, *self._corpus.teachers.values()]
        for name in waiting:
            if name not in systems:
                system = systems[name] = self.resolved_system(name)
                waiting += filter(None, [*system.parts(), system.start_system()])
        return systems

    def resolved_system(self, name: str, wholes: tuple[str, ...] = ()) -> SystemSettings:
        """A system as an object of its kind, with all layers of settings applied and its parts."""
        if name in wholes:
            raise ValueError(f"system '{name}' is a part of itself")
        corpus, is_backwards = self._corpus, name.endswith(BACKWARDS) and name not in self.systems
        ancestry = self.ancestry(name.removesuffix(BACKWARDS) if is_backwards else name)
        layers = reduce(merged_layers, map(_given, ancestry), _given(corpus, SystemRecipe))
        entry = cast(SystemEntry, SystemEntry.parse(layers, f"system '{name}'"))
        seeds = (
            {*corpus.seeds} if len({*corpus.seeds}) > 1 else {*corpus.seeds, *corpus.repeat_seeds}
        )
        context = SystemContext(
            self.system_names, KINDS, tuple(sorted(seeds)), corpus.train, is_backwards
        )
        system = KINDS[entry.kind].among(entry, f"system '{name}'")
        system = system.resolved(context, lambda part: self.resolved_system(part, (*wholes, name)))
        for role, part in system.part_names():
            if not system.parts()[part].traits.can_be(role):
                raise ValueError(f"system '{name}': '{part}' is not of the kind {role}")
        return system


def _given(settings: Settings, part: type[Settings] | None = None) -> dict[str, Any]:
    """What the user wrote, without the defaults."""
    return settings.model_dump(exclude_unset=True, include=set(part.model_fields) if part else None)


def merged_layers(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """One layer of a config over another, key by key at every depth."""
    merged = dict(base)
    for key, value in over.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        # A choice of sets is one value, whether or not it has weights.
        merged[key] = merged_layers(base[key], value) if nested and key != "train_on" else value
    return merged
