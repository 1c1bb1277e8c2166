"""Puts a sentence's protected spans into a model's translation, whole and once each.

A span takes the place of its own copy or of its stand-in's translation. Failing that, it replaces
something of its kind that the model has made up, or is put in by position.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from groundmt.corpus.lines.sentences import SENTENCE_END
from groundmt.corpus.text.raw import JOINER
from groundmt.corpus.text.tokens import is_word, kind_of
from groundmt.corpus.text.verbatim import Verbatim
from groundmt.storage.model_folder import StandIn

_UNNUMBERED_PLACEHOLDER = re.compile(r"%(?!\d+\$|\(|\d$|[A-Z_]+%)|\{(:.*)?\}")


class Span(NamedTuple):
    """A protected token of the source."""

    token: str
    kind: Verbatim
    stand_in: StandIn | None
    """What the model gets in place of the token, which may be the token itself."""
    words_before: int
    marks_before: int
    """The span's position in the model's input: after `words_before` words and this many marks."""

    @property
    def text(self) -> str:
        """The token without its joiners."""
        return self.token.strip(JOINER)

    @property
    def keeps_its_order(self) -> bool:
        """Whether swapping it with another span of its kind would break a program that reads it."""
        return self.kind == Verbatim.MARKUP or bool(_UNNUMBERED_PLACEHOLDER.match(self.text))


class _Slot(NamedTuple):
    """Where a span goes in a translation: over the token at `place`, or before it."""

    place: int
    replaces: bool
    number: int
    """The span's index, in source order."""
    prefix: str
    suffix: str
    """The parts of the replaced token that stay, such as a joiner or the rest of a compound."""


class ProtectedSentence(NamedTuple):
    """A source sentence, the model's input for it (`given`), and its protected spans."""

    source: list[str]
    given: list[str]
    spans: list[Span]

    @property
    def is_all_copied(self) -> bool:
        """Whether the sentence has protected spans and no word to translate."""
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
            places.append((slot.place, slot.replaces, slot.number, _written(span, slot)))
        return self._set_apart(" ".join(token for *_, token in sorted(places)).split())

    def _set_apart(self, tokens: list[str]) -> list[str]:
        """Detach what a network has glued to a span. A bracket or a comma may still touch it."""
        kinds, own = {span.text: span.kind for span in self.spans}, set(self.source)
        for place, token in enumerate(tokens):
            if not (kind := kinds.get(token.strip(JOINER))) or not kind.is_word:
                continue
            for other, loosen in ((place - 1, str.removesuffix), (place + 1, str.removeprefix)):
                if (
                    0 <= other < len(tokens)
                    and tokens[other] not in own
                    and _spoils(tokens[other], kind)
                ):
                    tokens[other] = loosen(tokens[other], JOINER)
        return [token for token in tokens if token]

    def _found(self, translation: list[str]) -> tuple[list[_Slot], set[int]]:
        """The slots of the spans that the model has copied, and the positions of surplus copies."""
        slots, surplus = list[_Slot](), set[int]()
        for span in {span.text: span for span in self.spans}.values():
            numbers = [n for n, other in enumerate(self.spans) if other.text == span.text]
            taken = surplus.union(slot.place for slot in slots)
            copies = [copy for copy in _copies(span, translation) if copy.place not in taken]
            # The 19 of "19th" may come out as a token too, and is not a surplus copy.
            allowed = len([*_copies(span._replace(stand_in=None), self.source)])
            numbers += numbers[-1:] * (allowed - len(numbers))
            slots += [copy._replace(number=n) for copy, n in zip(copies, numbers, strict=False)]
            surplus.update(copy.place for copy in copies[len(numbers) :])
        return slots, surplus

    def _slot_for_lost(self, number: int, translation: list[str], taken: set[int]) -> _Slot:
        """Place a lost span over an invented token of its kind, or else by its source position."""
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
    """The slots where a span or its stand-in occurs, as a token or in a word like "65-jährig"."""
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


def _written(span: Span, slot: _Slot) -> str:
    """The span as written into a slot. An address is set apart from the rest of a compound."""
    if span.kind == Verbatim.MARKUP:
        return span.token
    if span.kind == Verbatim.ADDRESS:
        return f"{slot.prefix.strip(JOINER + '-')} {span.token} {slot.suffix.strip(JOINER + '-')}"
    return slot.prefix + span.text + slot.suffix


def _spoils(neighbour: str, kind: Verbatim) -> bool:
    """Whether a `neighbour` that touches a span would be read as a part of the span."""
    joins_both = neighbour.startswith(JOINER) and neighbour.endswith(JOINER)
    is_hyphen = neighbour.strip(JOINER) in ("-", "'")
    return is_word(neighbour) or (joins_both and (kind == Verbatim.ADDRESS or not is_hyphen))
