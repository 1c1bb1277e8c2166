"""What every kind of system returns for a sentence."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from groundmt.corpus.text.tokens import to_text


class Translation(NamedTuple):
    """A translation's tokens, its score, and the features that the score is made of."""

    tokens: list[str]
    score: float
    features: Mapping[str, float]

    @property
    def text(self) -> str:
        """The tokens, unescaped, with spaces between them."""
        return to_text(self.tokens)

    def nbest_line(self, sentence: int, written: str | None = None) -> str:
        """A line of a Moses n-best list, with the `written` text or else the escaped tokens."""
        text = " ".join(self.tokens) if written is None else written.replace("|||", "&#124;" * 3)
        features = " ".join(f"{name}= {value:.6g}" for name, value in self.features.items())
        return f"{sentence} ||| {text} ||| {features} ||| {self.score:.6g}"


def distinct(translations: Iterable[Translation]) -> list[Translation]:
    """The translations without duplicates. Of those with equal text, the first stays."""
    by_text: dict[str, Translation] = {}
    for translation in translations:
        by_text.setdefault(translation.text, translation)
    return list(by_text.values())
