"""The best derivation in a chart, as a bracketed tree in the slides' notation.

`[ A B ]` is a straight merge and `⟨ A B ⟩` an inverted one, both with A first in the source.
A leaf is `{ source words | target words }`.
"""

from collections.abc import Sequence

from groundmt.btg.chart import COPY, INVERTED, NONE, PHRASE, Chart
from groundmt.btg.phrase_table import PhraseTable


def bracketed_tree(
    chart: Chart, phrases: PhraseTable, source: Sequence[str], target_words: Sequence[str]
) -> str:
    goals, number = [], chart.kept[chart.sizes[1] - 1]
    while number != NONE:
        goals.append(chart.items[number])
        number = goals[-1]["alternative"]

    # A long sentence's tree is deeper than Python's stack.
    parts: list[str] = []
    pending: list[str | tuple[int, int, int]] = [
        (max(goals, key=lambda goal: float(goal["score"]))["left"], 0, len(source))
    ]
    while pending:
        entry = pending.pop()
        if isinstance(entry, str):
            parts.append(entry)
            continue
        place, start, end = entry
        rule, left, right, split = chart.items[chart.kept[place]][
            ["rule", "left", "right", "split"]
        ]
        if rule == PHRASE:
            target = phrases.words[phrases.offsets[left] : phrases.offsets[left + 1]]
            parts += ["{", *source[start:end], "|", *(target_words[id] for id in target), "}"]
        elif rule == COPY:
            parts += ["{", source[start], "|", source[start], "}"]
        else:
            opening, closing = "⟨⟩" if rule == INVERTED else "[]"
            pending += [closing, (right, split, end), (left, start, split), opening]
    return " ".join(parts)
