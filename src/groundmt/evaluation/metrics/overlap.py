"""BLEU, chrF and TER, which count how far a translation overlaps with its references."""

from typing import TYPE_CHECKING

from groundmt.evaluation.metrics.base import Measurement, Metric

if TYPE_CHECKING:
    from groundmt.evaluation.scoring import ScoredSet


class Bleu(Metric):
    """sacreBLEU's BLEU."""

    headings, gain_headings = ("BLEU",), ("BLEU gain", "95% interval", "p")

    def measure(self, scored: "ScoredSet") -> Measurement:
        """The corpus score, with each sentence's n-gram counts."""
        from groundmt.scoring.scores import sentence_statistics

        statistics = sentence_statistics(scored.translations(), scored.references, scored.tokenize)
        return scored.sacrebleu("bleu")._replace(statistics=statistics)

    @classmethod
    def total(cls, sums: list[int]) -> float:
        """BLEU from summed n-gram counts."""
        from groundmt.scoring.scores import bleu_of

        return bleu_of(sums)


class Chrf(Metric):
    """sacreBLEU's chrF."""

    headings = ("chrF",)

    def measure(self, scored: "ScoredSet") -> Measurement:
        """The corpus score."""
        return scored.sacrebleu("chrf")


class Ter(Metric):
    """sacreBLEU's translation edit rate."""

    headings, higher_is_better = ("TER",), False

    def measure(self, scored: "ScoredSet") -> Measurement:
        """The corpus score."""
        return scored.sacrebleu("ter")
