"""The stages that take one measure of one system's translations of a split."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np

from groundmt.artifacts import MASKED_WORDS, OUTPUTS, SCORES, Score
from groundmt.corpus.convention import Convention
from groundmt.corpus.raw import base_language
from groundmt.corpus.text import languages_of, line_of, read_pairs, references_of
from groundmt.corpus.tokens import to_text
from groundmt.files import normalized, read_lines
from groundmt.metrics.meteor import meteor
from groundmt.metrics.scores import corpus_score, percentage, sentence_statistics, tokenizer_of
from groundmt.progress import log
from groundmt.settings.base import Settings
from groundmt.settings.stages import MeteorSettings

METEOR_UNIT = 1e-4
"""Statistics are whole numbers, so a sentence's Meteor is stored in this unit."""
_RAW_TOKENIZERS = {"zh": "zh", "yue": "zh", "ja": "char"}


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


class References(NamedTuple):
    """Those of each scored sentence, and BLEU's tokeniser for them."""

    ids: list[str]
    texts: list[list[str]]
    tokenize: str

    @classmethod
    def read(cls, pairs: Path, cell: Cell, raw_files: list[Path] | None) -> Self:
        """Raw text is scored against its files as they stand, and other text against its tokens."""
        given = read_pairs(pairs, cell.split)
        ids = [pair.id for pair in given]
        if not raw_files:
            return cls(ids, references_of(given), "none")
        files = [[normalized(line) for line in read_lines(file)] for file in raw_files]
        texts = [[lines[line_of(id) - 1] for lines in files] for id in ids]
        return cls(ids, texts, _RAW_TOKENIZERS.get(base_language(cell.target), "13a"))

    def runs(self, outputs: Path) -> list[list[str]]:
        """For each shuffle in the file, the translations of the sentences."""
        texts = {(row.shuffle, row.id): row.text for row in OUTPUTS.read(outputs)}
        shuffles = sorted({shuffle for shuffle, _ in texts})
        return [[texts[shuffle, id] for id in self.ids] for shuffle in shuffles]


def score_outputs(
    pairs: Path, outputs: Path, scores: Path, cell: Cell, raw_references: list[Path] | None = None
) -> None:
    """Outputs for shuffled pictures get the mean over the shuffles."""
    if cell.metric == "seconds":
        cell.write(scores, OUTPUTS.about(outputs)["seconds_per_sentence"])
        return
    references = References.read(pairs, cell, raw_references)
    runs, against = references.runs(outputs), (references.texts, references.tokenize)
    results = [corpus_score(cell.metric.removeprefix("shuffled_"), run, *against) for run in runs]
    statistics = sentence_statistics(runs[0], *against) if cell.metric == "bleu" else []
    cell.write(scores, fmean(result.value for result in results), results[0].signature, statistics)


def score_meteor(
    pairs: Path,
    outputs: Path,
    scores: Path,
    cell: Cell,
    settings: MeteorSettings,
    shuffled: Path | None = None,
    raw_references: list[Path] | None = None,
) -> None:
    """Meteor itself or, given the outputs for shuffled pictures too, awareness."""
    references = References.read(pairs, cell, raw_references)
    runs = references.runs(outputs) + (references.runs(shuffled) if shuffled else [])
    split, _ = tokenizer_of(references.tokenize, cell.target)
    texts = [list(map(split, own)) for own in references.texts]
    own, *others = (meteor(list(map(split, run)), texts, cell.target, settings) for run in runs)
    value = own.value
    if others:
        value = fmean(own.sentences) - fmean(score for run in others for score in run.sentences)
    by_sentence = np.column_stack([run.sentences for run in (own, *others)])
    cell.write(
        scores, value, own.signature, np.rint(by_sentence / METEOR_UNIT).astype(int).tolist()
    )


def score_recovery(
    masked_words: Path, pairs: Path, outputs: Path, scores: Path, cell: Cell
) -> None:
    """A word that was masked twice must be in the output twice."""
    wanted = {row.id: Counter(row.words) for row in MASKED_WORDS.read(masked_words)}
    rows, convention = OUTPUTS.read(outputs), Convention.of(languages_of(pairs), "target")
    texts: Iterable[str] = (row.text for row in rows)
    if convention.tokenizer == "raw":
        texts = map(to_text, convention.read(texts, outputs))
    statistics = [
        [(wanted[row.id] & Counter(text.split())).total(), wanted[row.id].total()]
        for row, text in zip(rows, texts, strict=True)
    ]
    cell.write(scores, percentage(np.sum(statistics, axis=0).tolist()), statistics=statistics)
