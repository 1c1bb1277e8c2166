"""What a metric says of itself. The Snakefile reads this, so each imports its libraries late."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypeAlias

from groundmt.corpus.settings import CorpusSettings
from groundmt.settings.base import Settings
from groundmt.storage.paths import Inputs, Paths, fill
from groundmt.systems.base import SystemSettings

if TYPE_CHECKING:
    from groundmt.evaluation.scored_set import ScoredSet

Scored: TypeAlias = "ScoredSet"
"""What a metric is given, by a name that takes no large library to import."""
Statistics = list[list[list[int]]]
"""Each seed's statistics of each sentence."""


class PictureUse(NamedTuple):
    """The test of whether a system uses the picture, and what it has found in words."""

    p: float
    """1 if wrong pictures do no harm at all."""
    evidence: str


class Measurement(NamedTuple):
    """One system's score on one set."""

    value: float
    signature: str = ""
    statistics: Sequence[list[int]] = ()
    """Whole numbers for each sentence, which significance tests resample."""


class Metric(Settings, ABC):
    """A column of a table. Its fields are its keys at the top level of the config."""

    headings: ClassVar[tuple[str, ...]]
    """The heading of its column, and then one for each of its `further_cells`."""
    gain_headings: ClassVar[tuple[str, ...]] = ()
    """For a metric that has a `total`: the headings of its gain, the interval and p."""
    note: ClassVar[str] = ""
    higher_is_better: ClassVar[bool] = True
    needs_model: ClassVar[bool] = False
    """Whether translations alone are not enough."""
    needs_pictures: ClassVar[bool] = False
    is_of_sentences: ClassVar[bool] = False
    """Whether the score of a part of a set is just the `total` of that part's statistics."""
    decodes: ClassVar[bool] = False
    """Whether it runs the model, which is too much work for a cluster's login node."""

    @abstractmethod
    def measure(self, scored: Scored) -> Measurement:
        """Score one system on one set."""

    def inputs(self, paths: Paths, system: SystemSettings) -> Inputs:
        """The artifacts that it reads beside the pairs. `ScoredSet.files` has them by name."""
        return {"outputs": fill(paths.outputs, pictures="own")}

    def own_files(self) -> list[str]:
        """The user's files and folders that its settings name."""
        return []

    @classmethod
    def why_not(cls, system: SystemSettings) -> str | None:
        """What its cell says for a system to which it does not apply."""
        if cls.needs_model and not system.has_model:
            return "not measured"
        return "no picture" if cls.needs_pictures and not system.traits.sees_pictures else None

    @classmethod
    def applies_to(cls, corpus: CorpusSettings, split: str) -> bool:
        """Whether it can be measured on a set."""
        return True

    @classmethod
    def measured(cls, statistics: list[list[int]]) -> Measurement:
        """The `total` of the sentences' statistics, with those."""
        sums = [sum(column) for column in zip(*statistics, strict=True)]
        return Measurement(cls.total(sums), statistics=statistics)

    @classmethod
    def decimals(cls, value: float) -> int:
        """How many places a table shows of such a value."""
        return 2

    @classmethod
    def total(cls, sums: list[int]) -> float:
        """The score, from the sum of the sentences' statistics."""
        raise NotImplementedError

    @classmethod
    def further_cells(cls, statistics: Statistics) -> list[str]:
        """The cells after its own, from each seed's statistics."""
        return []

    @classmethod
    def picture_use(cls, statistics: Statistics) -> PictureUse | None:
        """What it shows of a system's use of the picture, if it tests that."""
        return None
