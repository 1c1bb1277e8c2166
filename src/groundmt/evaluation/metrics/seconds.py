"""The metric `seconds`."""

from typing import TYPE_CHECKING

from groundmt.evaluation.metrics.base import Measurement, Metric

if TYPE_CHECKING:
    from groundmt.evaluation.scoring import ScoredSet


class Seconds(Metric):
    """The CPU time that a sentence's translation took."""

    headings, digits = ("Seconds per sentence",), 4
    higher_is_better, needs_model = False, True
    note = "Seconds are CPU time, without loading and compiling."

    def measure(self, scored: "ScoredSet") -> Measurement:
        """Read the time that was noted with the translations."""
        from groundmt.storage.schemas.results import OUTPUTS

        return Measurement(OUTPUTS.about(scored.files["outputs"])["seconds_per_sentence"])
