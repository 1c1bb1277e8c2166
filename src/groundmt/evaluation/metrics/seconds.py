"""The metric `seconds`."""

import math

from groundmt.evaluation.metrics.base import Measurement, Metric, Scored


class Seconds(Metric):
    """The CPU time that a sentence's translation took."""

    headings = ("Seconds per sentence",)
    higher_is_better, needs_model = False, True
    note = "Seconds are CPU time, without loading and compiling."

    def measure(self, scored: Scored) -> Measurement:
        from groundmt.storage.schemas.results import OUTPUTS

        return Measurement(OUTPUTS.about(scored.files["outputs"])["seconds_per_sentence"])

    @classmethod
    def decimals(cls, value: float) -> int:
        """Enough for three significant digits."""
        return max(0, 2 - math.floor(math.log10(value or 1)))
