"""How one side of a corpus is written: from its lines to a system's tokens, and back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from groundmt.corpus.text.casing import Truecaser
from groundmt.corpus.text.first_rules import FirstTruecaser, first_splitter, language_as_spelt
from groundmt.corpus.text.languages import Language, language_of
from groundmt.corpus.text.tokenizers import Splitter, each_tokenized, splitter
from groundmt.corpus.text.tokens import SPACE, detokenize, to_text
from groundmt.corpus.text.typography import plain_form
from groundmt.settings.shared import Tokenizer
from groundmt.storage.files import normalized
from groundmt.storage.model_folder import TEXT_RULES, Casing, Languages

Side = Literal["source", "target"]


@dataclass(frozen=True)
class TextProcessor:
    """Tokenises and truecases one language's text, and undoes both."""

    tokenizer: Tokenizer
    code: str
    casing: Casing | None = None
    side: Side = "target"
    """The target side keeps its typography, since translations should be written like it."""
    rules: int = TEXT_RULES

    @classmethod
    def of(cls, languages: Languages, side: Side) -> Self:
        """The processor for one side of some pairs, or of a model."""
        code, casing = getattr(languages, side), languages.casing.get(side)
        return cls(languages.tokenizer, code, casing, side, languages.text_rules)

    @cached_property
    def language(self) -> Language:
        """The language that `code` stands for."""
        return language_as_spelt(self.code) if self.rules == 1 else language_of(self.code)

    @cached_property
    def truecaser(self) -> Truecaser:
        """The truecaser of this side. With no `casing`, it changes nothing."""
        casing = self.casing or Casing(lower="", capitalized=False)
        return (FirstTruecaser if self.rules == 1 else Truecaser)(self.language, casing)

    def read(self, lines: Iterable[str], name: object, first_line: int = 1) -> Iterator[list[str]]:
        """The tokens of each line. `name` says in a message where the lines are from."""
        sentences = each_tokenized(lines, self._split, name, first_line)
        return map(self.truecaser.truecased, sentences) if self.casing else sentences

    def tokens(self, text: str) -> list[str]:
        """The tokens of a text that a model wrote, however long it is."""
        tokens = self._split(normalized(text))
        return self.truecaser.truecased(tokens) if self.casing else tokens

    def write(self, tokens: Sequence[str]) -> str:
        """Turn tokens into a line that is written like the training text."""
        if self.tokenizer != "raw":
            return to_text(tokens)
        return detokenize(self.truecaser.capitalized(tokens), self.language)

    @cached_property
    def _split(self) -> Splitter:
        if self.rules == 1:
            return first_splitter(self.tokenizer, self.language)
        return (
            self._split_raw if self.tokenizer == "raw" else splitter(self.tokenizer, self.language)
        )

    def _split_raw(self, line: str) -> list[str]:
        is_target = self.side == "target"
        tokens = splitter("raw", self.language)(plain_form(line, self.language, is_target))
        # A space has no translation.
        return tokens if is_target else [token for token in tokens if token != SPACE]
