"""What every kind of system returns for a sentence."""

from collections.abc import Mapping
from typing import NamedTuple

from groundmt.corpus.text.tokens import to_text


class Translation(NamedTuple):
    """A translation's tokens, its score, and the features that the score is made of."""

    tokens: list[str]
    score: float
    features: Mapping[str, float]

    @property
    def text(self) -> str:
        """Its tokens, unescaped, with spaces between them."""
        return to_text(self.tokens)

    def nbest_line(self, sentence: int) -> str:
        """Its line in a Moses n-best list. The tokens stay escaped, so that none is a separator."""
        features = " ".join(f"{name}= {value:.6g}" for name, value in self.features.items())
        return f"{sentence} ||| {' '.join(self.tokens)} ||| {features} ||| {self.score:.6g}"
