"""Signs that a set's text may not be what its config says. Each warning names a likely cause."""

from collections import Counter
from collections.abc import Container, Iterator
from pathlib import Path

import pyarrow.compute as pc

from groundmt.corpus.text.languages import language_of, looks_unsegmented
from groundmt.storage.model_folder import Languages
from groundmt.storage.schemas.text import PAIRS, Pair

WordCounts = dict[str, Counter[str]]

_SIDES = "source", "target"
_MANY_UNKNOWN = 0.2


def unsegmented_sides(rows: list[Pair], languages: Languages) -> Iterator[str]:
    """A warning for each language whose tokens are whole clauses."""
    for side in _SIDES:
        code = getattr(languages, side)
        if looks_unsegmented(" ".join(getattr(row, side)) for row in rows):
            fix = f"No segmenter is known for '{code}': check that code, or segment the text first."
            if language_of(code).segmenter:
                fix = "Set `tokenizer: raw`, which segments it."
            yield f"The {code} text of {rows[0].split} has no spaces between its words. {fix}"


def unknown_sides(
    split: str, words: WordCounts, known: WordCounts, languages: Languages
) -> Iterator[str]:
    """A warning for each language of which many `words` are not `known` from training."""
    for side, other in (_SIDES, _SIDES[::-1]):
        if (share := unknown_share(words[side], known[side])) <= _MANY_UNKNOWN:
            continue
        cause = "There may be too little training text, or it may be of another domain or language."
        if unknown_share(words[side], known[other]) < share / 2:
            cause = "Its two languages seem to be swapped."
        elif languages.tokenizer == "pretokenized":
            cause = f"The sets may differ in tokenising or case: try `tokenizer: raw`. {cause}"
        where = f"the {getattr(languages, side)} words of {split}"
        yield f"{share:.0%} of {where} are unknown from training. {cause}"


def word_counts(pairs: Path) -> WordCounts:
    """How often each word occurs in the sources, and in the targets."""
    counts = {side: Counter[str]() for side in _SIDES}
    for batch in PAIRS.batches(pairs):
        for side in _SIDES:
            words, found = pc.value_counts(pc.list_flatten(batch[side])).flatten()
            counts[side].update(dict(zip(words.to_pylist(), found.to_pylist(), strict=True)))
    return counts


def unknown_share(words: Counter[str], known: Container[str]) -> float:
    """The share of a text's words that are not known."""
    return sum(count for word, count in words.items() if word not in known) / max(1, words.total())
