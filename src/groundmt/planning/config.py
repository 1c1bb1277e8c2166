"""The whole config. A stage's settings come in layers, and a later layer wins, key by key:
the defaults, the chosen corpus, the top level, the system.
"""

from collections.abc import Mapping
from functools import cached_property, reduce
from itertools import chain
from typing import Annotated, Any, Self, cast

from pydantic import ConfigDict, Field, model_validator

from groundmt.corpus.mixtures.mixture import BACKWARDS
from groundmt.planning import sweeps
from groundmt.planning.checking.systems import check_sets_of_table, check_system
from groundmt.planning.recipes import Corpus, Recipe, SystemEntry, SystemRecipe, Table
from groundmt.settings.base import Name, Settings, unknown
from groundmt.settings.shared import Device
from groundmt.systems import KINDS
from groundmt.systems.base import ANY_KIND, SystemContext, SystemSettings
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
            values = SystemEntry.parse(reduce(_merged, known[name]), f"the sweep of '{swept}'")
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
        """Those of `systems`, and of their sweeps' rows."""
        return [*self.systems, *chain(*self._swept.values())]

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus.parse(_merged(_given(self.corpora[self.corpus]), _given(self, Recipe)))

    def resolved_corpus(self) -> Corpus:
        """The chosen corpus, with the top level's settings over its own, and its sweeps as rows."""
        tables = {name: self._with_rows(table) for name, table in self._corpus.tables.items()}
        return self._corpus.model_copy(update={"tables": tables})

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
        layers = reduce(_merged, map(_given, ancestry), _given(corpus, SystemRecipe))
        entry = cast(SystemEntry, SystemEntry.parse(layers, f"system '{name}'"))
        seeds = (
            {*corpus.seeds} if len({*corpus.seeds}) > 1 else {*corpus.seeds, *corpus.repeat_seeds}
        )
        context = SystemContext(self.system_names, tuple(sorted(seeds)), corpus.train, is_backwards)
        system = KINDS[entry.kind].among(entry, f"system '{name}'")
        system = system.resolved(context, lambda part: self.resolved_system(part, (*wholes, name)))
        for role, part in system.part_names():
            if role != ANY_KIND and not system.parts()[part].can_be(role):
                raise ValueError(f"system '{name}': '{part}' is not of the kind {role}")
        return system


def _given(settings: Settings, part: type[Settings] | None = None) -> dict[str, Any]:
    """What the user wrote, without the defaults."""
    return settings.model_dump(exclude_unset=True, include=set(part.model_fields) if part else None)


def _merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        # A choice of sets is one value, whether or not it has weights.
        merged[key] = _merged(base[key], value) if nested and key != "train_on" else value
    return merged
