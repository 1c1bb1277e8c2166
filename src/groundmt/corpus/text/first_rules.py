"""Version 1 of the text rules, which models that were trained with it still need.

It takes a language's code as spelt, cases all languages alike, and cuts addresses and markup like
any other text.
"""

from collections.abc import Callable, Sequence

from groundmt.corpus.text import raw, tokenizers
from groundmt.corpus.text.casing import Truecaser
from groundmt.corpus.text.languages import Language
from groundmt.corpus.text.tokens import is_mask, raw_token
from groundmt.settings.shared import Tokenizer

# Japanese was cut into characters, as text in kana alone still is.
_SCRIPTS = {"zh": "Hans", "yue": "Hant", "ja": "Kana"}


def language_as_spelt(code: str) -> Language:
    """The `Language` of a code taken literally. Only Chinese and Japanese get a segmenter."""
    return Language(code, _SCRIPTS.get(code.lower().replace("_", "-").partition("-")[0], "Latn"))


def first_splitter(method: Tokenizer, language: Language) -> tokenizers.Splitter:
    """The function that tokenises one language's lines."""
    if method == "raw":
        return lambda line: list(map(raw_token, raw.cut(line, language, keep_spans=False)))
    if method == "moses":
        split = tokenizers.moses(language.code)
        return tokenizers.escaping(lambda line: split(line.lower()))
    return tokenizers.splitter(method, language._replace(script="Latn"))


class FirstTruecaser(Truecaser):
    """Changes the first letter of the first word, whatever the word and the language."""

    def capitalized(self, tokens: Sequence[str]) -> list[str]:
        if not self.casing.capitalized:
            return list(tokens)
        return self._with_first_word(tokens, lambda word: word[0].title() + word[1:])

    def _with_first_word(self, tokens: Sequence[str], change: Callable[[str], str]) -> list[str]:
        for place, token in enumerate(tokens):
            if token[0].isalnum() or is_mask(token):
                return [*tokens[:place], change(token), *tokens[place + 1 :]]
        return list(tokens)

    def _usual_first_word(self, word: str) -> str:
        lowered = word[0].lower() + word[1:]
        return lowered if lowered in self._lower_words else word
