"""The best derivation in a chart, as a bracketed tree in the slides' notation.

`[ A B ]` is a straight merge and `⟨ A B ⟩` an inverted one, both with A first in the source.
A leaf is `{ source words | target words }`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from groundmt.btg.decoding.chart import COPY, INVERTED, NONE, PHRASE, Chart
from groundmt.btg.phrase_table import PhraseTable
from groundmt.corpus.encoding import RESERVED


@dataclass(frozen=True)
class Leaf:
    """A phrase pair that a derivation uses."""

    source: Sequence[str]
    target: Sequence[str]

    def __str__(self) -> str:
        return " ".join(["{", *self.source, "|", *self.target, "}"])


def best_derivation(
    chart: Chart, phrases: PhraseTable, source: Sequence[str], target_words: Sequence[str]
) -> Iterator[str | Leaf]:
    """The brackets and leaves of the best translation's tree, from left to right."""
    goals, number = [], chart.kept[chart.sizes[1] - 1]
    while number != NONE:
        goals.append(chart.items[number])
        number = goals[-1]["alternative"]
    best = max(goals, key=lambda goal: float(goal["score"]))

    # A long sentence's tree is deeper than Python's stack.
    pending: list[str | tuple[int, int, int]] = [(best["left"], 0, len(source))]
    while pending:
        entry = pending.pop()
        if isinstance(entry, str):
            yield entry
            continue
        place, start, end = entry
        item = chart.items[chart.kept[place]]
        rule, left, right, split = item[["rule", "left", "right", "split"]]
        if rule == PHRASE:
            target = phrases.words[phrases.offsets[left] : phrases.offsets[left + 1]]
            yield Leaf(source[start:end], [target_words[id] for id in target])
        elif rule == COPY:
            yield Leaf(source[start:end], source[start:end])
        else:
            opening, closing = "⟨⟩" if rule == INVERTED else "[]"
            pending += [closing, (right, split, end), (left, start, split), opening]


def boundary_share(parts: Iterable[str | Leaf]) -> float:
    """The percentage of leaves that hold a boundary. A boundary that is only copied is left out."""
    leaves = ({*part.source, *part.target} for part in parts if isinstance(part, Leaf))
    holds = [not words.isdisjoint(RESERVED) for words in leaves if not words.issubset(RESERVED)]
    return 100 * sum(holds) / max(1, len(holds))
