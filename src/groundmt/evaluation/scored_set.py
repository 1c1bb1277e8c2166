"""What a metric is given: a set with its references, and a system's files for it."""

from copy import copy
from itertools import compress
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from groundmt.corpus.pairs import languages_of, line_of, read_given_pairs, references_of
from groundmt.corpus.text.languages import language_of
from groundmt.corpus.text.processor import TextProcessor
from groundmt.corpus.text.tokens import to_text
from groundmt.scoring.meteor import meteor
from groundmt.scoring.scores import SignedScore, corpus_score
from groundmt.scoring.settings import MeteorSettings
from groundmt.settings.base import Settings
from groundmt.storage.files import normalized, read_lines
from groundmt.storage.schemas.results import OUTPUTS


class Cell(Settings):
    """Which score of a table a job computes."""

    target: str
    system: str
    split: str
    metric: str
    seed: int


class ScoredSet:
    """A set, its references, and the files that a metric asked for."""

    def __init__(
        self, cell: Cell, search: dict[str, Any], raw_references: list[Path], files: dict[str, Path]
    ) -> None:
        self.cell, self.search, self.files = cell, search, files
        self.pairs = read_given_pairs(files["pairs"], files.get("degraded"))
        # Raw text is scored against its files as they stand, and other text against its tokens.
        self.references, self.tokenize = references_of(self.pairs), "none"
        if raw_references:
            texts = map(self._own_lines, raw_references)
            self.references = list(map(list, zip(*texts, strict=True)))
            self.tokenize = language_of(cell.target).bleu_tokenizer

    def only(self, kept: list[bool]) -> Self:
        """The part of the set that has the `kept` sentences."""
        part = copy(self)
        part.pairs = list(compress(self.pairs, kept))
        part.references = list(compress(self.references, kept))
        return part

    def sources(self) -> list[str]:
        """Each pair's source, written as its references are."""
        if "raw_source" not in self.files:
            return [to_text(pair.source) for pair in self.pairs]
        return self._own_lines(self.files["raw_source"])

    def _own_lines(self, file: Path) -> list[str]:
        """Each pair's line of one of the set's files."""
        lines = read_lines(file)
        return [normalized(lines[line_of(pair.id) - 1]) for pair in self.pairs]

    def runs(self, name: str = "outputs") -> list[list[str]]:
        """The translations in one of the files: a list for each shuffle of the pictures."""
        texts = {(row.shuffle, row.id): row.text for row in OUTPUTS.read(self.files[name])}
        shuffles = sorted({shuffle for shuffle, _ in texts})
        return [[texts[shuffle, pair.id] for pair in self.pairs] for shuffle in shuffles]

    def translations(self) -> list[str]:
        """The system's translation of each pair."""
        return self.runs()[0]

    def translated_words(self) -> list[list[str]]:
        """The words of each translation, cut and cased as those of the pairs are."""
        texts = self.translations()
        processor = TextProcessor.of(languages_of(self.files["pairs"]), "target")
        if processor.tokenizer == "raw":
            texts = [to_text(tokens) for tokens in processor.read(texts, self.files["outputs"])]
        return [text.split() for text in texts]

    def sacrebleu(self, metric: str, name: str = "outputs") -> SignedScore:
        """One of sacreBLEU's scores, as the mean over the runs in one of the files."""
        given = self.references, self.tokenize, self.cell.target
        results = [corpus_score(metric, run, *given) for run in self.runs(name)]
        return SignedScore(fmean(result.value for result in results), results[0].signature)

    def meteor(self, run: list[str], settings: MeteorSettings) -> SignedScore:
        """Meteor's scores of one run, on the words that BLEU sees."""
        return meteor(run, self.references, self.cell.target, settings, self.tokenize)
