"""Systems, tables, and the settings that they share."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from groundmt.settings import stages
from groundmt.settings.base import Count, Language, Name, Settings, unknown

Metric = Literal[
    "bleu", "chrf", "ter", "meteor", "shuffled_bleu", "awareness", "recovery", "seconds",
    "tag_share",
]  # fmt: skip
PaperTable = Literal["ovc_table1", "ovc_table2", "ovc_table3"]
Targets = Annotated[tuple[Language, ...], Field(min_length=1)]
Seeds = Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)]


class Table(Settings):
    """A table of scores."""

    systems: Annotated[tuple[Name, ...], Field(min_length=1)] = ("btg", "ovc_t", "joined_t")
    """Its rows."""
    sets: Annotated[tuple[Name, ...], Field(min_length=1)] | None = None
    """The splits to score; the corpus's tests if not given."""
    on_val: bool = False
    """Without `sets`, score the corpus's val in place of its tests."""
    targets: Targets | None = None
    """Its target languages, unless the corpus or the top level sets `targets`."""
    seeds: Seeds | None = None
    """Its seeds, unless the corpus or the top level sets `seeds`."""
    metrics: Annotated[tuple[Metric, ...], Field(min_length=1)] = ("bleu", "chrf", "ter")
    """Its columns; see [scores](scores.md)."""
    repeated: tuple[Name, ...] = ()
    """The rows that get the `repeat_seeds` as well as the `seeds`."""
    baseline: Name | None = None
    """The row against whose BLEU and recovery the others are tested, by paired bootstrap."""
    published: dict[str, dict[Metric, float]] = Field(default_factory=dict)
    """Figures from elsewhere, by row and metric. They are shown in rows of their own."""
    published_on: str = ""
    """The test set of those figures."""
    quotes: PaperTable | None = None
    """A table of the OVC paper, whose rows are shown below ours."""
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


class ReportSettings(Settings):
    """What the target `report` shows."""

    tables: Annotated[tuple[Name, ...], Field(min_length=1)] = ("compare",)
    """Its tables. The examples are those of the first one's systems, on its last set."""
    examples: Annotated[Count, Field(le=2000)] = 500
    """The most sentences in the example browser."""


class SystemRecipe(Settings):
    """The settings in which systems may differ."""

    network: stages.NetworkSettings = stages.NetworkSettings()
    objective: stages.ObjectiveSettings = stages.ObjectiveSettings()
    training: stages.TrainingSettings = stages.TrainingSettings()
    search: stages.SearchSettings = stages.SearchSettings()
    grammar: stages.GrammarSettings = stages.GrammarSettings()
    pruning: stages.PruningSettings = stages.PruningSettings()
    tuning: stages.TuningSettings = stages.TuningSettings()
    rescoring: stages.RescoringSettings = stages.RescoringSettings()


class Recipe(SystemRecipe):
    """The settings that a corpus, or the top level, gives to all systems."""

    targets: Targets | None = None
    """Target languages to build tables for, in place of the corpus's `target`."""
    seeds: Seeds = (1,)
    """Each system is trained or tuned once for each seed."""
    repeat_seeds: Seeds = (1, 2, 3)
    """The seeds of a table's `repeated` rows."""
    detector: stages.Detector = "detr"
    """Where [objects](ovc.md#objects) come from."""
    missing: stages.MissingPictures = "error"
    """A sentence whose picture is missing or damaged stops the run, is dropped, or sees nothing."""
    tables: dict[Name, Table] = Field(default_factory=lambda: {"compare": Table()})
    """Tables by name. Each name is a Snakemake target."""
    report: ReportSettings = ReportSettings()
    splitting: stages.SplittingSettings = stages.SplittingSettings()
    demo: stages.DemoSettings = stages.DemoSettings()
    cleaning: stages.CleaningSettings = stages.CleaningSettings()
    degradation: stages.DegradationSettings = stages.DegradationSettings()
    vision: stages.VisionSettings = stages.VisionSettings()
    grounding: stages.GroundingSettings = stages.GroundingSettings()
    meteor: stages.MeteorSettings = stages.MeteorSettings()
    alignment: stages.AlignmentSettings = stages.AlignmentSettings()
    extraction: stages.ExtractionSettings = stages.ExtractionSettings()
    phrases: stages.PhraseSettings = stages.PhraseSettings()
    reordering: stages.ReorderingSettings = stages.ReorderingSettings()
    language_model: stages.LanguageModelSettings = stages.LanguageModelSettings()


class System(SystemRecipe):
    """A named system."""

    kind: Literal["ovc", "btg", "joined", "external"] = "ovc"
    """Neural, phrase-based, the one rescoring the other, or given by its `outputs`."""
    extends: Name | tuple[Name, ...] = ()
    """One system or more, from which this one takes all that it does not set. The last wins."""
    degraded: bool = False
    """Train and test on the degraded source."""
    mixed: Annotated[float, Field(ge=0, le=1)] | None = None
    """With `degraded`, train on all standard pairs plus degraded copies of this share of them."""
    btg: Name = "btg"
    """The phrase-based system whose translations a joined system rescores."""
    ovc: Name = "ovc"
    """The neural system that rescores them."""
    outputs: str | None = None
    """Another toolkit's translations, as a pattern with `{split}`, `{lang}` or `{seed}`."""

    @model_validator(mode="before")
    @classmethod
    def _outputs_imply_the_kind(cls, given: Any) -> Any:
        has_outputs = isinstance(given, Mapping) and given.get("outputs")
        return {**given, "kind": "external"} if has_outputs else given

    @property
    def parts(self) -> dict[str, str]:
        """The systems that a joined one is made of, by kind."""
        return {"btg": self.btg, "ovc": self.ovc} if self.kind == "joined" else {}

    @property
    def sees_pictures(self) -> bool:
        return self.kind == "ovc" and self.network.regions != "none"

    @property
    def sees_objects(self) -> bool:
        return self.kind == "ovc" and self.network.regions in ("objects", "siglip")

    @property
    def search_settings(self) -> Settings:
        if self.kind == "joined":
            return Settings()  # Its weights hold only for the lists that they were tuned on.
        return self.search if self.kind == "ovc" else self.pruning

    @property
    def needs_relevance(self) -> bool:
        return self.network.hard_masking or self.objective.masking_loss != "none"
