"""The parts of the config: tables, systems and corpora, and the settings that they share."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, NonNegativeInt, model_validator

from groundmt.alignment.settings import AlignmentSettings
from groundmt.btg import settings as btg
from groundmt.config.sweeps import SEPARATOR
from groundmt.corpus import settings as corpus
from groundmt.evaluation.metrics import METRICS, MetricName, metric_named
from groundmt.filling.settings import FillerSettings
from groundmt.grounding.settings import GroundingSettings
from groundmt.reporting.layout import PaperTable
from groundmt.settings.base import Count, Language, Name, Settings, one_of, unknown, with_keys_of
from groundmt.settings.shared import DegradationSettings, MissingPictures
from groundmt.systems import KINDS
from groundmt.vision.detectors import DetectorName, VisionSettings

Targets = Annotated[tuple[Language, ...], Field(min_length=1)]
Seeds = Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)]


class Table(Settings):
    """A table of scores."""

    systems: Annotated[tuple[Name, ...], Field(min_length=1)] = ("btg", "ovc_t", "joined_t")
    """The table's rows."""
    sets: Annotated[tuple[Name, ...], Field(min_length=1)] | None = None
    """The sets to score; the corpus's tests if not given."""
    on_val: bool = False
    """Without `sets`, score the corpus's val in place of its tests."""
    targets: Targets | None = None
    """The table's target languages, unless the corpus or the top level sets `targets`."""
    seeds: Seeds | None = None
    """The table's seeds, unless the corpus or the top level sets `seeds`."""
    metrics: Annotated[tuple[MetricName, ...], Field(min_length=1)] = ("bleu", "chrf", "ter")
    """The table's columns; see [scores](scores.md)."""
    repeated: tuple[Name, ...] = ()
    """The rows that get the `repeat_seeds` as well as the `seeds`."""
    baseline: Name | None = None
    """The row against which the others are tested, by paired bootstrap."""
    first_as_baseline: bool = False
    """Without a `baseline`, test each row against the first that has the same source."""
    published: dict[str, dict[MetricName, float]] = Field(default_factory=dict)
    """Figures from elsewhere, by row and metric. They are shown in rows of their own."""
    published_on: str = ""
    """The test set of those figures."""
    quotes: PaperTable | None = None
    """A table of the OVC paper, whose rows are shown below ours."""
    notes: tuple[str, ...] = ()
    """Shown below the table."""
    window_plot: bool = False
    """Also plot the share of training inversions that each swapping window allows."""

    def sets_in(self, its_corpus: corpus.CorpusSettings) -> tuple[str, ...]:
        """The sets that the table scores in a corpus."""
        return self.sets or ((its_corpus.val,) if self.on_val else its_corpus.tests)

    @model_validator(mode="after")
    def _check_baseline(self) -> Self:
        if self.baseline and not {self.baseline, self.baseline.partition(SEPARATOR)[0]} & {
            *self.systems
        }:
            raise ValueError(unknown("row", self.baseline, self.systems))
        if self.baseline and not any(metric_named(name).gain_headings for name in self.metrics):
            raise ValueError("a baseline needs the metric bleu, or another that is tested")
        return self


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


class ReportSettings(Settings):
    """What the target `report` shows."""

    tables: Annotated[tuple[Name, ...], Field(min_length=1)] = ("compare",)
    """The report's tables. The examples are those of the first one's systems, on its last set."""
    examples: Annotated[Count, Field(le=2000)] = 500
    """The most sentences in the example browser."""


SystemRecipe = with_keys_of(*KINDS.values(), only_groups=True)
"""The kinds' groups of settings, such as `network`, which the top level can give to all systems."""


class Recipe(with_keys_of(SystemRecipe, *METRICS.values())):  # type: ignore[misc]
    """The settings that a corpus, or the top level, gives to all systems."""

    targets: Targets | None = None
    """Target languages to build tables for, in place of the corpus's `target`."""
    seeds: Seeds = (1,)
    """Each system is trained or tuned once for each seed."""
    repeat_seeds: Seeds = (1, 2, 3)
    """The seeds of a table's `repeated` rows."""
    detector: DetectorName = "detr"
    """Where [objects](ovc.md#objects) come from."""
    missing: MissingPictures = "error"
    """A sentence whose picture is missing or damaged stops the run, is dropped, or sees nothing."""
    protect: bool = True
    """Bring [addresses, markup and the like](text.md#what-is-copied) in raw text through whole."""
    tables: dict[Name, Table] = Field(default_factory=lambda: {"compare": Table()})
    """Tables by name. Each name is a Snakemake target."""
    report: ReportSettings = ReportSettings()
    splitting: corpus.SplittingSettings = corpus.SplittingSettings()
    demo: corpus.DemoSettings = corpus.DemoSettings()
    cleaning: corpus.CleaningSettings = corpus.CleaningSettings()
    degradation: DegradationSettings = DegradationSettings()
    vision: VisionSettings = VisionSettings()
    grounding: GroundingSettings = GroundingSettings()
    filler: FillerSettings = FillerSettings()
    alignment: AlignmentSettings = AlignmentSettings()
    extraction: btg.ExtractionSettings = btg.ExtractionSettings()
    phrases: btg.PhraseSettings = btg.PhraseSettings()
    reordering: btg.ReorderingSettings = btg.ReorderingSettings()
    language_model: btg.LanguageModelSettings = btg.LanguageModelSettings()


class SystemEntry(with_keys_of(*KINDS.values())):  # type: ignore[misc]
    """A named system."""

    kind: Annotated[str, one_of(KINDS)] = "ovc"
    """Neural, phrase-based, or the one rescoring the other. Their own keys imply the rest."""
    extends: Name | tuple[Name, ...] = ()
    """One system or more, from which this one takes all that it does not set. The last wins."""
    sweep: dict[str, Annotated[tuple[Any, ...], Field(min_length=1)]] = Field(default_factory=dict)
    """Values by key, as in `training.epochs: [5, 10]`, for [a row each](building.md#sweeps)."""

    @model_validator(mode="before")
    @classmethod
    def _infer_the_kind(cls, given: Any) -> Any:
        for name, kind in KINDS.items():
            if isinstance(given, Mapping) and kind.implied_by and given.get(kind.implied_by):
                if given.get("kind", name) != name:
                    raise ValueError(
                        f"`{kind.implied_by}` is for the kind {name}, and not for {given['kind']}"
                    )
                return {**given, "kind": name}
        return given


class Corpus(corpus.CorpusSettings, Recipe):
    """Where a corpus's files are. Paths are relative to `data`."""

    @property
    def all_metrics(self) -> list[str]:
        """Our metrics, and those of the user's own that its tables have."""
        return sorted(
            {*METRICS, *(name for table in self.tables.values() for name in table.metrics)}
        )

    @property
    def all_targets(self) -> list[str]:
        """The target languages of the corpus, and of all its tables."""
        of_tables = (each for table in self.tables.values() for each in table.targets or ())
        return list(dict.fromkeys([self.target, *(self.targets or of_tables)]))

    @model_validator(mode="after")
    def _check_targets(self) -> Self:
        if self.file and self.targets:
            raise ValueError("a file has one target, so it takes no `targets`")
        return self
