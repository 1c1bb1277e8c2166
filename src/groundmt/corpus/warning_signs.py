"""Signs that a set's text is not what its config says. Each warning names a likely cause."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import pyarrow.compute as pc

from groundmt.corpus.text.languages import LINES_LOOKED_AT, language_of, looks_unsegmented
from groundmt.storage.model_folder import Languages
from groundmt.storage.schemas.text import PAIRS, Pair

_SIDES = "source", "target"
_MANY_UNKNOWN = 0.2


def unsegmented_sides(pairs: Iterable[Pair], languages: Languages) -> Iterator[str]:
    """A warning for each language whose tokens are whole clauses."""
    rows = list(islice(pairs, LINES_LOOKED_AT))
    for side in _SIDES:
        code = getattr(languages, side)
        if looks_unsegmented(" ".join(getattr(row, side)) for row in rows):
            fix = f"No segmenter is known for '{code}': check that code, or segment the text first."
            if language_of(code).segmenter:
                fix = "Set `tokenizer: raw`, which segments it."
            yield f"The {code} text of {rows[0].split} has no spaces between its words. {fix}"


def unknown_sides(rows: list[Pair], training: Path, languages: Languages) -> Iterator[str]:
    """A warning for each language of which the `training` pairs lack many words."""
    known = {side: set[str]() for side in _SIDES}
    for batch in PAIRS.batches(training):
        for side in _SIDES:
            known[side].update(pc.unique(pc.list_flatten(batch[side])).to_pylist())
    for side, other in (_SIDES, _SIDES[::-1]):
        sentences = [getattr(row, side) for row in rows]
        if (share := unknown_share(sentences, known[side])) <= _MANY_UNKNOWN:
            continue
        cause = "There may be too little training text, or it may be of another domain or language."
        if unknown_share(sentences, known[other]) < share / 2:
            cause = "Its two languages seem to be swapped."
        elif languages.tokenizer == "pretokenized":
            cause = f"The sets may differ in tokenising or case: try `tokenizer: raw`. {cause}"
        where = f"the {getattr(languages, side)} words of {rows[0].split}"
        yield f"{share:.0%} of {where} are unknown from training. {cause}"


def unknown_share(sentences: list[list[str]], known: set[str]) -> float:
    """The share of the sentences' words that are not known."""
    unknown = sum(word not in known for words in sentences for word in words)
    return unknown / max(1, sum(map(len, sentences)))
