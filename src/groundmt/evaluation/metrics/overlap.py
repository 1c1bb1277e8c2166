"""BLEU, chrF and TER, which count how far a translation overlaps with its references."""

from groundmt.evaluation.metrics.base import Measurement, Metric, Scored


class Bleu(Metric):
    """sacreBLEU's BLEU."""

    headings, gain_headings = ("BLEU",), ("BLEU gain", "95% interval", "p")

    def measure(self, scored: Scored) -> Measurement:
        from groundmt.scoring.scores import sentence_statistics

        statistics = sentence_statistics(scored.translations(), scored.references, scored.tokenize)
        return Measurement(*scored.sacrebleu("bleu")[:2], statistics)

    @classmethod
    def total(cls, sums: list[int]) -> float:
        from groundmt.scoring.scores import bleu_of

        return bleu_of(sums)


class Chrf(Metric):
    """sacreBLEU's chrF."""

    headings = ("chrF",)

    def measure(self, scored: Scored) -> Measurement:
        return Measurement(*scored.sacrebleu("chrf")[:2])


class Ter(Metric):
    """sacreBLEU's translation edit rate."""

    headings, higher_is_better = ("TER",), False

    def measure(self, scored: Scored) -> Measurement:
        return Measurement(*scored.sacrebleu("ter")[:2])
