"""The metric `seconds`."""

from groundmt.evaluation.metrics.base import Measurement, Metric, Scored


class Seconds(Metric):
    """The CPU time that a sentence's translation took."""

    headings, digits = ("Seconds per sentence",), 4
    higher_is_better, needs_model = False, True
    note = "Seconds are CPU time, without loading and compiling."

    def measure(self, scored: Scored) -> Measurement:
        """Read the time that was noted with the translations."""
        from groundmt.storage.schemas.results import OUTPUTS

        return Measurement(OUTPUTS.about(scored.files["outputs"])["seconds_per_sentence"])
