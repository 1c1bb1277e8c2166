"""What every kind of system returns for a sentence."""

from collections.abc import Mapping
from typing import NamedTuple

from groundmt.corpus.text.tokens import to_text


class Translation(NamedTuple):
    tokens: list[str]
    score: float
    features: Mapping[str, float]

    @property
    def text(self) -> str:
        return to_text(self.tokens)

    def nbest_line(self, sentence: int) -> str:
        """In Moses's format. The tokens stay escaped, so that none is taken for a separator."""
        features = " ".join(f"{name}= {value:.6g}" for name, value in self.features.items())
        return f"{sentence} ||| {' '.join(self.tokens)} ||| {features} ||| {self.score:.6g}"
