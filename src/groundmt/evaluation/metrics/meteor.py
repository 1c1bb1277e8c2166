"""Meteor, and the awareness that rests on it."""

from collections.abc import Sequence
from statistics import fmean
from typing import ClassVar

from groundmt.evaluation.metrics.base import Measurement, Metric, PictureUse, Scored, Statistics
from groundmt.evaluation.metrics.shuffled_bleu import SHUFFLES, shuffled_outputs
from groundmt.scoring.settings import PERMUTATIONS, MeteorSettings
from groundmt.storage.paths import Inputs, Paths
from groundmt.systems.base import SystemSettings

_UNIT = 1e-4
"""Statistics are whole numbers, so a sentence's Meteor is stored in this unit."""


class Meteor(Metric):
    """Meteor 1.5's exact and stem matching, or the user's own jar."""

    headings: ClassVar[tuple[str, ...]] = ("Meteor",)

    meteor: MeteorSettings = MeteorSettings()

    def own_files(self) -> list[str]:
        return [file for file in (self.meteor.data, self.meteor.jar) if file]

    def measure(self, scored: Scored) -> Measurement:
        """The corpus score, with each sentence's own."""
        own = scored.meteor(scored.translations(), self.meteor)
        return Measurement(own.value, own.signature, _in_units([own.sentences]))


class Awareness(Meteor):
    """How much Meteor falls when a system is shown the wrong pictures (Elliott 2018)."""

    headings = "Awareness", "Awareness p", "Elliott's chi-squared (p)"
    note = (
        f"Awareness: mean sentence Meteor with the right picture, minus that with {SHUFFLES} wrong "
        f"ones. Its p is one-sided, from {PERMUTATIONS} permutations. Elliott's (2018) test is "
        "shown for comparison only, since its p is too often small."
    )
    needs_model = needs_pictures = True

    def inputs(self, paths: Paths, system: SystemSettings) -> Inputs:
        return super().inputs(paths, system) | shuffled_outputs(paths)

    def measure(self, scored: Scored) -> Measurement:
        """The fall in the mean sentence score, with each sentence's score in each run."""
        runs = scored.translations(), *scored.runs("shuffled")
        own, *others = results = [scored.meteor(run, self.meteor) for run in runs]
        fall = fmean(own.sentences) - fmean(score for run in others for score in run.sentences)
        return Measurement(fall, own.signature, _in_units([run.sentences for run in results]))

    @classmethod
    def further_cells(cls, statistics: Statistics) -> list[str]:
        """Both tests of the fall, on the mean of the seeds."""
        _, p, chi_squared, elliott_p = _awareness(statistics)
        return [f"{p:.4f}", f"{chi_squared:.1f} ({elliott_p:.4f})"]

    @classmethod
    def picture_use(cls, statistics: Statistics) -> PictureUse:
        fall, p, *_ = _awareness(statistics)
        return PictureUse(p, f"wrong ones cost it {fall:z.1f} Meteor")


def _awareness(statistics: Statistics) -> tuple[float, float, float, float]:
    import numpy as np

    from groundmt.scoring.awareness import awareness

    return awareness(np.mean(statistics, axis=0) * _UNIT)


def _in_units(runs: list[Sequence[float]]) -> list[list[int]]:
    return [[round(score / _UNIT) for score in scores] for scores in zip(*runs, strict=True)]
