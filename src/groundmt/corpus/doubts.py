"""Signs that a set is not what its config says, where they leave no reasonable doubt.

Each is refused, unless the set's `allow` names it. `warning_signs.py` has the weaker signs.
"""

from collections import Counter
from collections.abc import Collection, Container, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from groundmt.corpus.settings import Doubt
from groundmt.corpus.text.languages import language_of
from groundmt.corpus.text.stop_words import stop_words
from groundmt.runtime import InputError, log
from groundmt.storage.model_folder import Languages
from groundmt.storage.schemas.text import Pair

_STRETCH, _SHORTEST_STRETCH, _FURTHEST_SHIFT = 100, 20, 5
_BEYOND_CHANCE = 5
"""Standard errors of a correlation. Unrelated lengths get this far once in three million tries."""
_FAR_BETTER = 0.5
"""A rise in the correlation. KFTT's lists of dates, whose lengths come in cycles, reach 0.3."""
_FEWEST_WORDS = 20
_LOOKS_RAW = 0.2


def refuse_unless_allowed(doubt: Doubt, finding: str | None, allowed: Collection[Doubt]) -> None:
    """Refuse a finding. One that the user has allowed is a warning, which tables then show."""
    if finding and doubt not in allowed:
        raise InputError(f"{finding} If all is as it should be, give the set `allow: [{doubt}]`.")
    if finding:
        log.warning("%s", finding)


def shifted_lines(
    names: str, lines: Sequence[int], sources: ArrayLike, targets: ArrayLike
) -> str | None:
    """Describe the first stretch whose lengths fit far better when one side is shifted.

    A sentence's length correlates with that of its translation, and hardly with its neighbours'.
    """
    source, target = np.log1p(sources), np.log1p(targets)
    if len(source) < _SHORTEST_STRETCH:
        return None
    found = []
    for shift in (*range(-_FURTHEST_SHIFT, 0), *range(1, _FURTHEST_SHIFT + 1)):
        own = slice(max(0, -shift), len(source) - max(0, shift))
        moved = slice(max(0, shift), len(source) - max(0, -shift))
        stretch = min(_STRETCH, len(source) - abs(shift))
        fit, shifted_fit = (_correlations(source[own], target[t], stretch) for t in (own, moved))
        is_sure = shifted_fit > np.tanh(_BEYOND_CHANCE / np.sqrt(stretch - 3))
        if len(starts := np.flatnonzero(is_sure & (shifted_fit - fit > _FAR_BETTER))):
            found.append((own.start + starts[0], own.start + starts[-1] + stretch - 1, shift))
    if not found:
        return None
    first, last, shift = min(found)
    distance = "1 line" if abs(shift) == 1 else f"{abs(shift)} lines"
    where = f"{distance} {'later' if shift > 0 else 'earlier'}"
    return (
        f"The lines of {names} are out of step somewhere from line {lines[first]:,} to "
        f"{lines[last]:,}: by their lengths, the translations stand {where} than their sources. "
        "Look there for a line that one file lacks."
    )


def _correlations(x: NDArray[np.float64], y: NDArray[np.float64], size: int) -> NDArray[np.float64]:
    """Pearson's r in every stretch of `size` lines. It is 0 where a side does not vary."""

    def means(values: NDArray[np.float64]) -> NDArray[np.float64]:
        sums = np.cumsum(np.append(0, values))
        return np.asarray((sums[size:] - sums[:-size]) / size)

    mean_x, mean_y = means(x), means(y)
    variances = np.stack([means(x * x) - mean_x**2, means(y * y) - mean_y**2])
    spread = np.sqrt(np.where(variances > 1e-6, variances, np.inf).prod(0))
    return np.asarray((means(x * y) - mean_x * mean_y) / spread)


def swapped_by_stop_words(sample: list[Pair], languages: Languages) -> str | None:
    """Say so if each side has the other language's function words, and few of its own."""
    source, target = (stop_words(language_of(c).code) for c in (languages.source, languages.target))
    for side, own, other in (("source", source, target), ("target", target, source)):
        words = Counter(word.lower() for pair in sample for word in getattr(pair, side))
        foreign = _count_in(words, other - own)
        if foreign < max(_FEWEST_WORDS, words.total() / 10, 4 * _count_in(words, own - other)):
            return None
    return (
        f"In {sample[0].split}, the {languages.source} text has the words of {languages.target}, "
        "and the reverse. Swap the files, or `source` and `target`."
    )


def foreign_side(
    split: str, words: dict[str, Counter[str]], known: dict[str, Counter[str]], languages: Languages
) -> str | None:
    """Say so if one side's words are those that training has on the other side."""
    for side, other in (("source", "target"), ("target", "source")):
        own = Counter({word: count for word, count in words[side].items() if word.isalpha()})
        foreign = _count_in(own, known[other])
        if foreign >= max(_FEWEST_WORDS, 0.4 * own.total(), 2 * _count_in(own, known[side])):
            return (
                f"The {getattr(languages, side)} text of {split} has the words of the training "
                f"set's {getattr(languages, other)}. The languages of one of the two are swapped."
            )
    return None


def _count_in(words: Counter[str], known: Container[str]) -> int:
    return sum(count for word, count in words.items() if word in known)


def looks_raw(sample: list[Pair]) -> bool:
    """Whether many sentences end in a full stop that touches the word before it."""
    endings = [word for row in sample for word in (*row.source[-1:], *row.target[-1:])]
    joined = sum(word[-1] in ".?!。।" and word[-2:-1].isalpha() for word in endings)
    return joined > _LOOKS_RAW * len(endings)
