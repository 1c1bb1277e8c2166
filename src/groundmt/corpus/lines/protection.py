"""Finds the tokens that must reach a translation unchanged, and what the model gets for them.

A model gets the token itself if it can copy it. Otherwise it gets a stand-in word, or nothing.
"""

from groundmt.corpus.lines.habits import script_of
from groundmt.corpus.lines.restoring import ProtectedSentence, Span
from groundmt.corpus.lines.stand_ins import folded_words
from groundmt.corpus.text.raw import JOINER
from groundmt.corpus.text.tokens import is_mask, is_word, kind_of
from groundmt.corpus.text.verbatim import Verbatim
from groundmt.storage.model_folder import SourceHabits, StandIn


class Protector:
    """Decides what is protected, by the habits of one model's training pairs."""

    def __init__(self, habits: SourceHabits, copies_unknown_words: bool) -> None:
        self._habits, self._copies_unknown_words = habits, copies_unknown_words
        self._characters = set(habits.characters)
        self._copied, self._localized = set(habits.copied.split()), set(habits.localized.split())

    def protect(self, tokens: list[str]) -> ProtectedSentence:
        """Find a sentence's protected spans, and replace them in the model's input."""
        given, spans, words, marks = list[str](), list[Span](), 0, 0
        stand_ins, taken = dict[str, StandIn | None](), folded_words(tokens)
        for token in tokens:
            if kind := self._kind(text := token.strip(JOINER)):
                if text not in stand_ins:
                    stand_ins[text] = self._stand_in(text, kind, taken)
                spans.append(Span(token, kind, stand_ins[text], words, marks))
                if not (stand_in := stand_ins[text]):
                    continue
                taken.update(stand_in.rivals)
                token = token.replace(text, stand_in.word)
            given.append(token)
            words, marks = (words + 1, 0) if is_word(token) else (words, marks + 1)
        return ProtectedSentence(tokens, given, spans)

    def _kind(self, text: str) -> Verbatim | None:
        if is_mask(text) or text in self._localized:
            return None
        if (kind := kind_of(text)) or self._characters.issuperset(text):
            return kind
        if not is_word(text):
            return Verbatim.SYMBOL
        unseen = (letter for letter in text if letter.isalpha() and letter not in self._characters)
        is_foreign = any(script_of(letter) not in self._habits.scripts for letter in unseen)
        has_own_letters = any(script_of(letter) in self._habits.scripts for letter in text)
        return Verbatim.CODE if is_foreign and not has_own_letters else None

    def _stand_in(self, text: str, kind: Verbatim, taken: set[str]) -> StandIn | None:
        """The first stand-in that clashes with no word of the sentence; numbers prefer numbers."""
        if self._copies_unknown_words or text in self._copied:
            return StandIn(word=text, spellings=[text], rivals=[])
        free = [s for s in self._habits.stand_ins if kind.is_word and taken.isdisjoint(s.rivals)]
        return min(
            free, key=lambda s: s.word.isdecimal() != (kind == Verbatim.NUMBER), default=None
        )
