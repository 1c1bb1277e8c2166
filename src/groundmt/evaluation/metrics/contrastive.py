"""The metric `contrastive`. `evaluation/contrasts.py` finds the perplexities that it compares."""

from groundmt.corpus.settings import CorpusSettings
from groundmt.evaluation.metrics.base import Measurement, Metric, Scored
from groundmt.storage.paths import Inputs, Paths
from groundmt.systems.base import SystemSettings


class Contrastive(Metric):
    """How often a model finds the correct translation likelier than the incorrect one."""

    headings, is_of_sentences = ("Contrastive (%)",), True
    gain_headings = "Contrastive gain", "Contrastive 95% interval", "Contrastive p"
    note = (
        "Contrastive: the share of lines whose correct translation has strictly lower perplexity. "
        "Where each source has two pictures, a model that ignores them gets 50%."
    )

    def inputs(self, paths: Paths, system: SystemSettings) -> Inputs:
        return {"contrasts": paths.contrasts}

    def measure(self, scored: Scored) -> Measurement:
        """Count the lines. A tie is a miss."""
        from groundmt.storage.schemas.results import CONTRASTS

        rows = CONTRASTS.read(scored.files["contrasts"])
        return self.measured([[int(row.correct < row.incorrect), 1] for row in rows])

    @classmethod
    def why_not(cls, system: SystemSettings) -> str | None:
        """Only a network gives a probability to any translation."""
        return None if system.traits.can_be("ovc") else "no perplexity"

    @classmethod
    def applies_to(cls, corpus: CorpusSettings, split: str) -> bool:
        return bool(corpus.contrastive_folder(split))

    @classmethod
    def total(cls, sums: list[int]) -> float:
        return 100 * sums[0] / sums[1]
