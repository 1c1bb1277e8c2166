"""Brings addresses, markup, numbers and the like through any model, whole and once each.

A model is given such a token if it can copy it. Otherwise it gets a stand-in, whose translation is
then replaced, or nothing. Whatever its translation then lacks is put in by position.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from groundmt.corpus.lines.habits import script_of
from groundmt.corpus.lines.sentences import SENTENCE_END
from groundmt.corpus.lines.stand_ins import folded_words
from groundmt.corpus.text.raw import JOINER
from groundmt.corpus.text.tokens import is_mask, is_word, kind_of
from groundmt.corpus.text.verbatim import Verbatim
from groundmt.storage.model_folder import SourceHabits, StandIn

_UNNUMBERED_PLACEHOLDER = re.compile(r"%(?!\d+\$|\(|\d$|[A-Z_]+%)|\{(:.*)?\}")


class Span(NamedTuple):
    """A protected token of the source."""

    token: str
    kind: Verbatim
    stand_in: StandIn | None
    """What the model is given for it, which may be the token itself."""
    words_before: int
    marks_before: int
    """Its place in what the model is given: after so many words, and then so many marks."""

    @property
    def text(self) -> str:
        """Its token without joiners."""
        return self.token.strip(JOINER)

    @property
    def keeps_its_order(self) -> bool:
        """Whether a program would break if it changed places with another of its kind."""
        return self.kind == Verbatim.MARKUP or bool(_UNNUMBERED_PLACEHOLDER.match(self.text))


class _Slot(NamedTuple):
    """Where a span goes in a translation: over the token at `place`, or before it."""

    place: int
    replaces: bool
    number: int
    """That of the span, in the source's order."""
    prefix: str
    suffix: str
    """What stays of the token around it, such as a joiner or the rest of a compound."""


class Protector:
    """Decides what is protected, by the habits of one model's training pairs."""

    def __init__(self, habits: SourceHabits, copies_unknown_words: bool) -> None:
        self._habits, self._copies_unknown_words = habits, copies_unknown_words
        self._characters = set(habits.characters)
        self._copied, self._localized = set(habits.copied.split()), set(habits.localized.split())

    def protect(self, tokens: list[str]) -> "ProtectedSentence":
        """Find a sentence's spans, and what the model is given."""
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
        """The first that no word of the sentence could be taken for; for a number, a number."""
        if self._copies_unknown_words or text in self._copied:
            return StandIn(word=text, spellings=[text], rivals=[])
        free = [s for s in self._habits.stand_ins if kind.is_word and taken.isdisjoint(s.rivals)]
        return min(
            free, key=lambda s: s.word.isdecimal() != (kind == Verbatim.NUMBER), default=None
        )


class ProtectedSentence(NamedTuple):
    """A source sentence, what a model is given of it, and its protected spans."""

    source: list[str]
    given: list[str]
    spans: list[Span]

    @property
    def is_all_copied(self) -> bool:
        """Whether it has spans, and no word to translate."""
        protected = {span.token for span in self.spans}
        return bool(protected) and not any(is_word(t) and t not in protected for t in self.source)

    def hidden(self, translation: list[str]) -> list[str]:
        """A translation as the model would have written it: the reverse of `restored`."""
        stand_ins = {s.text: s.stand_in.spellings[0] if s.stand_in else "" for s in self.spans}
        texts = ((token, token.strip(JOINER) or token) for token in translation)
        return [t.replace(text, new) for t, text in texts if (new := stand_ins.get(text, text))]

    def restored(self, translation: list[str]) -> list[str]:
        """A model's translation with each span in it, as often as in the source."""
        slots, surplus = self._found(translation)
        for number in sorted(set(range(len(self.spans))) - {slot.number for slot in slots}):
            taken = surplus.union(slot.place for slot in slots if slot.replaces)
            slots.append(self._slot_for_lost(number, translation, taken))
        replaced = surplus.union(slot.place for slot in slots if slot.replaces)
        places = [(n, True, 0, token) for n, token in enumerate(translation) if n not in replaced]
        for slot, span in self._in_order(sorted(slots)):
            token = (
                span.token
                if span.kind == Verbatim.MARKUP
                else slot.prefix + span.text + slot.suffix
            )
            places.append((slot.place, slot.replaces, slot.number, token))
        return [token for *_, token in sorted(places)]

    def _found(self, translation: list[str]) -> tuple[list[_Slot], set[int]]:
        """The slots of the spans that the model has copied, and the places of copies too many."""
        slots, surplus = list[_Slot](), set[int]()
        for span in {span.text: span for span in self.spans}.values():
            numbers = [n for n, other in enumerate(self.spans) if other.text == span.text]
            taken = surplus.union(slot.place for slot in slots)
            copies = [copy for copy in _copies(span, translation) if copy.place not in taken]
            # The 19 of "19th" may come out as a token too, and is no copy too many.
            allowed = len([*_copies(span._replace(stand_in=None), self.source)])
            numbers += numbers[-1:] * (allowed - len(numbers))
            slots += [copy._replace(number=n) for copy, n in zip(copies, numbers, strict=False)]
            surplus.update(copy.place for copy in copies[len(numbers) :])
        return slots, surplus

    def _slot_for_lost(self, number: int, translation: list[str], taken: set[int]) -> _Slot:
        """Over a token of its kind that the model has made up, or else as far in as it was."""
        span, line = self.spans[number], " ".join(self.source)
        for place, token in enumerate(translation):
            text = token.strip(JOINER)
            if place not in taken and kind_of(token) == span.kind and text not in line:
                prefix, _, suffix = token.partition(text)
                return _Slot(place, True, number, prefix, suffix)
        words = [place for place, token in enumerate(translation) if is_word(token)]
        share = span.words_before / max(1, sum(map(is_word, self.given)))
        before = round(share * len(words))
        gap_start, gap_end = [-1, *words, len(translation)][before : before + 2]
        place = min(gap_start + 1 + span.marks_before, gap_end)
        # A model that was given no "?" ends with a full stop.
        is_last = place == len(translation) - 1 and place not in taken
        replaces = is_last and all(map(SENTENCE_END.fullmatch, [span.token, translation[-1]]))
        prefix, _, suffix = span.token.partition(span.text)
        return _Slot(place, replaces, number, prefix, suffix)

    def _in_order(self, slots: list[_Slot]) -> Iterator[tuple[_Slot, Span]]:
        """Each slot with its span. Tags, and placeholders with no number, keep their order."""
        ordered = [self.spans[n] for n in sorted(slot.number for slot in slots)]
        waiting = {
            kind: iter([span for span in ordered if span.kind == kind and span.keeps_its_order])
            for kind in Verbatim
        }
        for slot in slots:
            span = self.spans[slot.number]
            yield slot, next(waiting[span.kind]) if span.keeps_its_order else span


def _copies(span: Span, tokens: list[str]) -> Iterator[_Slot]:
    """Where the span or its stand-in is a token, or a part of a word such as "65-jährig"."""
    spellings = [re.escape(span.text)]
    if span.stand_in and span.stand_in.word != span.text:
        spellings += (rf"(?i:\b{re.escape(word)}\b)" for word in span.stand_in.spellings)
    if span.text.isdecimal():  # With a separator for thousands.
        spellings.append(re.sub(r"(?<=\d)(?=(\d{3})+$)", "[.,]", span.text))
    pattern = re.compile(rf"(?<![\d.,])(?:{'|'.join(spellings)})(?![.,]?\d)")
    for place, token in enumerate(tokens):
        text = token.strip(JOINER)
        is_plain_word = span.kind.is_word and not kind_of(token) and is_word(token)
        if match := pattern.search(text) if is_plain_word else pattern.fullmatch(text):
            prefix, _, suffix = token.partition(match[0])
            yield _Slot(place, True, 0, prefix, suffix)
