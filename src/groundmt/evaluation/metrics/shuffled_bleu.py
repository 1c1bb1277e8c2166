"""The metric `shuffled_bleu`."""

from itertools import chain
from statistics import fmean

from groundmt.evaluation.metrics.base import Measurement, Metric, PictureUse, Scored, Statistics
from groundmt.storage.paths import Inputs, Paths, fill
from groundmt.systems.base import SystemSettings

SHUFFLES = 5


def shuffled_outputs(paths: Paths) -> Inputs:
    """A metric's input `shuffled`: the translations with other sentences' pictures."""
    return {"shuffled": fill(paths.outputs, pictures="shuffled")}


class ShuffledBleu(Metric):
    """BLEU when each sentence is shown another's picture, and how far it has dropped."""

    headings = "BLEU, shuffled", "Drop", "Drop's 95% interval"
    needs_model = needs_pictures = True
    note = (
        f"Shuffled: each sentence gets another's picture; the mean of {SHUFFLES} runs. The drop is "
        "the BLEU that this costs. A system that ignores the picture drops by 0."
    )

    def inputs(self, paths: Paths, system: SystemSettings) -> Inputs:
        return super().inputs(paths, system) | shuffled_outputs(paths)

    def measure(self, scored: Scored) -> Measurement:
        """The mean over the shuffles, with each sentence's n-gram counts in each run."""
        from groundmt.scoring.scores import sentence_statistics

        runs = scored.translations(), *scored.runs("shuffled")
        counts = (sentence_statistics(run, scored.references, scored.tokenize) for run in runs)
        statistics = [[*chain(*of_sentence)] for of_sentence in zip(*counts, strict=True)]
        return Measurement(*scored.sacrebleu("bleu", "shuffled")[:2], statistics)

    @classmethod
    def further_cells(cls, statistics: Statistics) -> list[str]:
        from groundmt.scoring.significance import bootstrap

        drop = bootstrap(statistics, _drop)
        return [f"{drop.value:z.2f}", f"({drop.low:z.2f}, {drop.high:z.2f})"]

    @classmethod
    def picture_use(cls, statistics: Statistics) -> PictureUse:
        from groundmt.scoring.significance import bootstrap

        drop = bootstrap(statistics, _drop)
        interval = f"95% interval {drop.low:z.1f} to {drop.high:z.1f}"
        evidence = f"wrong ones cost it {drop.value:z.1f} BLEU, {interval}"
        return PictureUse(drop.p if drop.value > 0 else 1.0, evidence)


def _drop(sums: list[int]) -> float:
    from groundmt.scoring.scores import bleu_of

    width = len(sums) // (1 + SHUFFLES)
    own, *shuffled = (bleu_of(sums[start : start + width]) for start in range(0, len(sums), width))
    return fmean(own - each for each in shuffled)
