"""The whole config. A stage's settings come in layers, and a later layer wins, key by key:
the defaults, the chosen corpus, the top level, the system.
"""

from collections.abc import Mapping
from functools import reduce
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from groundmt.settings import stages
from groundmt.settings.base import Language, Name, Settings, unknown

Metric = Literal["bleu", "chrf", "ter", "shuffled_bleu", "seconds", "tag_share"]
Seeds = Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)]


class Table(Settings):
    """A table of scores."""

    systems: Annotated[tuple[Name, ...], Field(min_length=1)] = ("btg", "ovc_t")
    """Its rows."""
    sets: Annotated[tuple[Name, ...], Field(min_length=1)] | None = None
    """The splits to score; the corpus's tests if not given."""
    metrics: Annotated[tuple[Metric, ...], Field(min_length=1)] = ("bleu", "chrf", "ter")
    """Its columns, out of these and `shuffled_bleu`, `seconds` and `tag_share`."""
    repeated: tuple[Name, ...] = ()
    """The rows that get the `repeat_seeds` as well as the `seeds`."""
    baseline: Name | None = None
    """The row against whose BLEU the others are tested, by paired bootstrap."""
    published: dict[str, dict[Metric, float]] = Field(default_factory=dict)
    """Figures from elsewhere, by row and metric. They are shown in rows of their own."""
    published_on: str = ""
    """The test set of those figures."""
    notes: tuple[str, ...] = ()
    """Shown below the table."""
    window_plot: bool = False
    """Also plot the share of training inversions that each swapping window allows."""

    @model_validator(mode="after")
    def _check_baseline(self) -> Self:
        if self.baseline and self.baseline not in self.systems:
            raise ValueError(unknown("row", self.baseline, self.systems))
        if self.baseline and "bleu" not in self.metrics:
            raise ValueError("a baseline needs the metric bleu")
        return self


class SystemRecipe(Settings):
    """The settings in which systems may differ."""

    network: stages.NetworkSettings = stages.NetworkSettings()
    objective: stages.ObjectiveSettings = stages.ObjectiveSettings()
    training: stages.TrainingSettings = stages.TrainingSettings()
    search: stages.SearchSettings = stages.SearchSettings()
    grammar: stages.GrammarSettings = stages.GrammarSettings()
    pruning: stages.PruningSettings = stages.PruningSettings()
    tuning: stages.TuningSettings = stages.TuningSettings()


class Recipe(SystemRecipe):
    """The settings that a corpus, or the top level, gives to all systems."""

    targets: Annotated[tuple[Language, ...], Field(min_length=1)] | None = None
    """Target languages to build tables for, in place of the corpus's `target`."""
    seeds: Seeds = (1,)
    """Each system is trained or tuned once for each seed."""
    repeat_seeds: Seeds = (1, 2, 3)
    """The seeds of a table's `repeated` rows."""
    detector: stages.Detector = "detr"
    """Where objects come from. `boxes` is the Entities gold boxes: an upper bound."""
    missing: stages.MissingPictures = "error"
    """A sentence whose picture is missing or damaged stops the run, is dropped, or sees nothing."""
    tables: dict[Name, Table] = Field(default_factory=lambda: {"compare": Table()})
    """Tables by name. Each name is a Snakemake target."""
    demo: stages.DemoSettings = stages.DemoSettings()
    cleaning: stages.CleaningSettings = stages.CleaningSettings()
    degradation: stages.DegradationSettings = stages.DegradationSettings()
    vision: stages.VisionSettings = stages.VisionSettings()
    grounding: stages.GroundingSettings = stages.GroundingSettings()
    alignment: stages.AlignmentSettings = stages.AlignmentSettings()
    extraction: stages.ExtractionSettings = stages.ExtractionSettings()
    phrases: stages.PhraseSettings = stages.PhraseSettings()
    reordering: stages.ReorderingSettings = stages.ReorderingSettings()
    language_model: stages.LanguageModelSettings = stages.LanguageModelSettings()


class Corpus(Recipe):
    """Where a corpus's files are. Paths are relative to `data`."""

    origin: Literal["files", "multi30k", "demo"] = "files"
    """`multi30k` is downloaded when `data` is not set; `demo` is generated."""
    source: Language
    """The source language's code."""
    target: Language
    """The target language's code."""
    text: str = "{split}.{lang}"
    """The text files, one sentence a line."""
    references: tuple[str, ...] = ()
    """Further references for val and the tests, as patterns like `text`."""
    tokenizer: stages.Tokenizer = "pretokenized"
    """`moses` is Multi30K's lower-casing convention; `spacy` keeps case."""
    train: Name = "train"
    """The split to train on."""
    val: Name = "val"
    """The split to stop and tune on."""
    tests: Annotated[tuple[Name, ...], Field(min_length=1)] = ("test",)
    """The splits to report."""
    image_list: str | None = None
    """Files that name each sentence's picture, as a pattern with `{split}`."""
    pictures: str | None = None
    """The folder of pictures."""
    entities: str | None = None
    """Flickr30K Entities, as a folder or a zip file."""
    links: str | None = None
    """Pharaoh links for the training split, used in place of our aligner; may hold `{lang}`."""
    arpa: str | None = None
    """A language model in ARPA format, used in place of ours; may hold `{lang}`."""
    monolingual: tuple[str, ...] = ()
    """Further target text for the language model; may hold `{lang}`."""

    @property
    def splits(self) -> list[str]:
        return list(dict.fromkeys([self.train, self.val, *self.tests]))

    @model_validator(mode="after")
    def _check_splits(self) -> Self:
        if self.train in (self.val, *self.tests):
            raise ValueError("the training split cannot also be val or a test")
        if "{split}" not in self.text or "{lang}" not in self.text:
            raise ValueError("text must hold both {split} and {lang}")
        return self


class System(SystemRecipe):
    """A named variant of either system."""

    kind: Literal["ovc", "btg"] = "ovc"
    """Neural or phrase-based."""
    extends: Name | tuple[Name, ...] = ()
    """One system or more, from which this one takes all that it does not set. The last wins."""
    degraded: bool = False
    """Train and test on the degraded source."""

    @property
    def sees_pictures(self) -> bool:
        return self.kind == "ovc" and self.network.regions != "none"

    @property
    def search_settings(self) -> stages.SearchSettings | stages.PruningSettings:
        return self.search if self.kind == "ovc" else self.pruning

    @property
    def needs_relevance(self) -> bool:
        return self.network.hard_masking or self.objective.masking_loss != "none"


class Config(Recipe):
    """groundmt's config."""

    corpus: Name
    """The corpus to run, out of `corpora`."""
    data: str | None = None
    """The folder that holds the corpus's files."""
    device: stages.Device = "auto"
    """Where networks run. `auto` takes a GPU if there is one. A change reruns nothing."""
    corpora: dict[Name, Corpus]
    """Corpora by name."""
    systems: dict[Name, System]
    """Systems by name."""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.corpus not in self.corpora:
            raise ValueError(unknown("corpus", self.corpus, self.corpora))
        for name in self.systems:
            self._ancestry(name)
        corpus = self.resolved_corpus()
        for table in corpus.tables.values():
            for name in (*table.systems, *table.repeated):
                self._check_system(name)
            for split in table.sets or ():
                if split not in corpus.splits[1:]:
                    raise ValueError(unknown("val or test split", split, corpus.splits[1:]))
        return self

    def _check_system(self, name: str) -> None:
        system = self.resolved_system(name)
        if system.kind == "btg" and system.degraded:
            raise ValueError(f"system '{name}': only neural systems take a degraded source")
        if system.kind == "ovc" and system.needs_relevance and system.network.regions != "objects":
            raise ValueError(f"system '{name}': a masking loss needs regions: objects")

    def _ancestry(self, name: str, heirs: tuple[str, ...] = ()) -> list[System]:
        """The system's ancestors, oldest first, and then the system."""
        if name not in self.systems:
            raise ValueError(unknown("system", name, self.systems))
        if name in heirs:
            raise ValueError(f"system '{name}' extends itself")
        system = self.systems[name]
        parents = [system.extends] if isinstance(system.extends, str) else system.extends
        return [
            *(old for parent in parents for old in self._ancestry(parent, (*heirs, name))),
            system,
        ]

    def resolved_corpus(self) -> Corpus:
        """The chosen corpus, with the top level's settings over its own."""
        return Corpus.parse(_merged(_given(self.corpora[self.corpus]), _given(self, Recipe)))

    def resolved_system(self, name: str) -> System:
        shared = _given(self.resolved_corpus(), SystemRecipe)
        layers = map(_given, self._ancestry(name))
        return System.parse(reduce(_merged, layers, shared), f"system '{name}'")


def _given(settings: Settings, part: type[Settings] | None = None) -> dict[str, Any]:
    """What the user wrote, without the defaults."""
    return settings.model_dump(exclude_unset=True, include=set(part.model_fields) if part else None)


def _merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _merged(base[key], value) if nested else value
    return merged
