"""Finds stand-ins: words that a network gets in place of tokens that it could not copy.

A stand-in must be easy to find in the translation. So it is a number or a name that nearly always
has one of two translations, which hardly any other word has.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from groundmt.corpus.text.raw import JOINER
from groundmt.storage.model_folder import StandIn
from groundmt.storage.schemas.text import Pair

OFTEN = 5
_MOSTLY = 0.85
_COMMON, _EVERYWHERE = 0.02, 0.1
"""Shares of all sentences. A word above `_EVERYWHERE` co-occurs with any other by chance."""
_CANDIDATES = 40
_SHORTEST_NAME = 4


class _Side:
    """One language's sentences, as sets of words in lower case."""

    def __init__(self, sentences: Sequence[list[str]]) -> None:
        self.sentences = [folded_words(tokens) for tokens in sentences]
        self.counts = Counter(word for words in self.sentences for word in words)

    def partners(self, word: str, other: "_Side", known: str) -> list[str]:
        """A word's translations in `other`: `known` and at most one more.

        The list is empty if these do not account for most of the word's sentence pairs.
        """
        pairs = zip(self.sentences, other.sentences, strict=True)
        found = [theirs for ours, theirs in pairs if word in ours]
        rest = [words for words in found if known not in words]
        if len(rest) <= (1 - _MOSTLY) * len(found):
            return [known]
        together = Counter(each for words in rest for each in words)
        enough = max(2, len(rest) / 2, len(rest) - (1 - _MOSTLY) * len(found))
        too_many = _EVERYWHERE * len(other.sentences)
        words = (word for word in together if word.isalnum() and other.counts[word] < too_many)
        fitting = sorted(word for word in words if together[word] >= enough)
        if not fitting:
            return []
        best = max(fitting, key=lambda w: together[w] ** 2 / other.counts[w])
        return [best, known] if 2 * len(rest) > len(found) else [known, best]


def find_stand_ins(pairs: Sequence[Pair]) -> list[StandIn]:
    """The stand-ins that these pairs teach, the best first."""
    source, target = _Side([p.source for p in pairs]), _Side([p.target for p in pairs])
    written = Counter(token for pair in pairs for token in pair.target)
    usual = {token.lower(): token for token, _ in reversed(written.most_common())}
    found = []
    for word in _candidates(pairs, target):
        own = word.lower()
        spellings = [each for each in source.partners(own, target, own) if each in usual]
        origins = [target.partners(each, source, own) for each in spellings]
        # If the word is seldom translated as itself, the other sources of that copy hardly matter.
        if spellings and all(origins[:1] if spellings[-1] == own else origins):
            rivals = sorted({own}.union(*origins))
            found.append(StandIn(word=word, spellings=[usual[s] for s in spellings], rivals=rivals))
    # A network may write a very common word unprompted, so those come last.
    return sorted(found, key=lambda s: target.counts[s.spellings[0].lower()] > _COMMON * len(pairs))


def _candidates(pairs: Sequence[Pair], target: _Side) -> Iterator[str]:
    """The most frequent numbers, then names. A word that both languages use is likely a name."""
    numbers, names, in_longer_names = Counter[str](), Counter[str](), Counter[str]()
    for pair, translation in zip(pairs, target.sentences, strict=True):
        numbers.update(token for token in pair.source if token.isdecimal())
        words = (word for word in pair.source[1:] if word.isalpha() and len(word) >= _SHORTEST_NAME)
        names.update(word for word in words if word.istitle() or word in translation)
        # "York" will not do, since a network would add "New".
        neighbours = (two for two in pairwise(pair.source[1:]) if all(map(str.istitle, two)))
        in_longer_names.update(word for two in neighbours for word in two)
    for counts in (numbers, names):
        frequent = (word for word, count in counts.most_common(_CANDIDATES) if count >= OFTEN)
        yield from (word for word in frequent if 4 * in_longer_names[word] < counts[word])


def folded_words(tokens: list[str]) -> set[str]:
    """A sentence's words, in lower case and with no joiners."""
    return set(" ".join(tokens).replace(JOINER, "").lower().split())
