"""The stage that takes one measure of one system's translations of a split."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from groundmt.artifacts import OUTPUTS, SCORES, Score
from groundmt.corpus.text import read_pairs, references_of
from groundmt.metrics.scores import corpus_score, sentence_statistics
from groundmt.progress import log
from groundmt.settings.base import Settings


class Cell(Settings):
    """Which score of a table a job computes."""

    target: str
    system: str
    split: str
    metric: str
    seed: int

    def write(
        self, path: Path, value: float, signature: str = "", statistics: Sequence[list[int]] = ()
    ) -> None:
        log.info("%s %.4g", self.metric, value)
        place = self.target, self.system, self.split, self.metric, self.seed
        SCORES.write(path, [Score(*place, value, signature, list(statistics))])


def score_outputs(pairs: Path, outputs: Path, scores: Path, cell: Cell) -> None:
    """Outputs for shuffled pictures get the mean over the shuffles."""
    if cell.metric == "seconds":
        cell.write(scores, OUTPUTS.about(outputs)["seconds_per_sentence"])
        return
    given = read_pairs(pairs, cell.split)
    references = references_of(given)
    texts = {(row.shuffle, row.id): row.text for row in OUTPUTS.read(outputs)}
    shuffles = sorted({shuffle for shuffle, _ in texts})
    runs = [[texts[shuffle, pair.id] for pair in given] for shuffle in shuffles]
    results = [corpus_score(cell.metric.removeprefix("shuffled_"), run, references) for run in runs]
    statistics = sentence_statistics(runs[0], references) if cell.metric == "bleu" else []
    cell.write(scores, fmean(result.value for result in results), results[0].signature, statistics)
