"""A table's scores, by the systems that can be compared with each other."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from groundmt.evaluation.metrics import metric_named
from groundmt.evaluation.metrics.base import Statistics
from groundmt.reporting.layout import TableLayout
from groundmt.scoring.significance import Difference, paired_bootstrap
from groundmt.storage.schemas.results import UNSEEN, WHOLE, Score

Runs = dict[str, list[Score]]
"""From a metric to each seed's score."""


@dataclass
class SetScores:
    """All systems' scores on one set of one language pair."""

    pair: str
    split: str
    label: str
    """The set's name in the table, which says so if this is only its unseen part, or its whole."""
    collapsed: dict[str, float] = field(default_factory=dict)
    """For each system that gives the same few outputs for most sources, the share of those."""
    runs: dict[str, Runs] = field(default_factory=lambda: defaultdict(dict))
    """Each system's scores."""
    _gains: dict[tuple[str, str, str], Difference] = field(default_factory=dict)

    def gain(self, metric: str, system: str, other: str) -> Difference:
        """Test one system against another. A table's cells and its findings share the result."""
        if (key := (metric, system, other)) not in self._gains:
            own, others = (statistics_of(self.runs[name][metric]) for name in (system, other))
            self._gains[key] = paired_bootstrap(own, others, metric_named(metric).total)
        return self._gains[key]


def scores_by_set(layout: TableLayout, scores: list[Score]) -> Iterator[SetScores]:
    """Each language pair's sets, in the table's order. An unseen part comes before its whole."""
    labels = {(score.target, score.set) for score in scores}
    for target, split in product(layout.targets, layout.sets):
        is_in_parts = (target, split + UNSEEN) in labels
        for label in (split + UNSEEN, split + WHOLE) if is_in_parts else (split,):
            of_set = SetScores(f"{layout.source}-{target}", split, label)
            for score in scores:
                if (score.target, score.set) == (target, label):
                    of_set.runs[score.system].setdefault(score.metric, []).append(score)
            yield of_set


def statistics_of(seeds: list[Score]) -> Statistics:
    """Each seed's statistics of each sentence."""
    return [score.statistics for score in seeds]
