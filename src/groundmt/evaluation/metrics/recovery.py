"""The metric `recovery`. `evaluation/masked_words.py` finds the words that it looks for."""

from collections import Counter

from groundmt.evaluation.metrics.base import Measurement, Metric, Scored
from groundmt.storage.paths import Inputs, Paths
from groundmt.systems.base import SystemSettings


class Recovery(Metric):
    """How often the translation of a masked word is in the output all the same."""

    headings, gain_headings = ("Recovery (%)",), ("Recovery gain", "Its 95% interval", "Its p")
    note = "Recovery: the share of reference words aligned to masked words that are output."

    def inputs(self, paths: Paths, system: SystemSettings) -> Inputs:
        return super().inputs(paths, system) | {"masked_words": paths.masked_words}

    def measure(self, scored: Scored) -> Measurement:
        """Count each sentence's words found and wanted. One masked twice must be output twice."""
        from groundmt.storage.schemas.text import MASKED_WORDS

        rows = MASKED_WORDS.read(scored.files["masked_words"])
        wanted = {row.id: Counter(row.words) for row in rows}
        statistics = [
            [(wanted[pair.id] & Counter(words)).total(), wanted[pair.id].total()]
            for pair, words in zip(scored.pairs, scored.translated_words(), strict=True)
        ]
        return self.measured(statistics)

    @classmethod
    def why_not(cls, system: SystemSettings) -> str | None:
        return None if system.degraded else "nothing masked"

    @classmethod
    def total(cls, sums: list[int]) -> float:
        return 100 * sums[0] / max(1, sums[1])
