"""The metric `shuffled_bleu`."""

from groundmt.evaluation.metrics.base import Measurement, Metric, Scored
from groundmt.storage.paths import Inputs, Paths, fill
from groundmt.systems.base import SystemSettings

SHUFFLES = 5


class ShuffledBleu(Metric):
    """BLEU when each sentence is shown another's picture."""

    headings = ("BLEU, shuffled",)
    needs_model = needs_pictures = True
    note = f"Shuffled: each sentence gets another picture; the mean of {SHUFFLES} runs."

    def inputs(self, paths: Paths, system: SystemSettings) -> Inputs:
        """The translations with shuffled pictures."""
        return {"outputs": fill(paths.outputs, pictures="shuffled")}

    def measure(self, scored: Scored) -> Measurement:
        """The mean over the shuffles."""
        return scored.sacrebleu("bleu")
