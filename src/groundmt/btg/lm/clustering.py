"""Sorts a language's words into classes, by the exchange algorithm (Kneser and Ney 1993).

Each word in turn moves to the class that makes the text likeliest under a bigram model of classes.
Words with like neighbours end up together: nouns of one gender, say, or verbs of motion.
"""

import math
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from groundmt.corpus.encoding import RESERVED, UNKNOWN, Ragged, offsets_of
from groundmt.runtime.kernels import Array, helper, kernel

_FIRST_FREE = len(RESERVED)
_MOST_PASSES = 10
_TABULATED = 2**16


class Neighbours(NamedTuple):
    """The words that come on one side of each word, and how often each does."""

    words: Ragged
    counts: Array

    @classmethod
    def of(cls, words: Array, neighbours: Array, counts: Array, vocabulary: int) -> Self:
        """Build the lists from the distinct (word, neighbour) pairs and their counts."""
        order, sizes = np.argsort(words), np.bincount(words, minlength=vocabulary)
        return cls(Ragged(neighbours[order], offsets_of(sizes)), counts[order])


class _Clustering(NamedTuple):
    classes: Array
    totals: Array
    """Each class's total word count."""
    bigrams: Array
    """[first class, second class]"""
    reversed_bigrams: Array
    """The transpose, kept so that the inner loops run along rows."""
    x_log_x: Array


def find_classes(text: Ragged, vocabulary: int, count: int) -> Array:
    """Each word id's class, found deterministically.

    <s> and </s> keep their ids, and at most `count` classes follow the reserved ids. <unk> joins
    the class with the most words seen only once; with no such words, it is a class of its own.
    """
    words = text.with_boundaries().values
    frequencies = np.bincount(words, minlength=vocabulary)
    by_frequency = _FIRST_FREE + np.argsort(-frequencies[_FIRST_FREE:], kind="stable")
    classes, size = np.arange(vocabulary), _FIRST_FREE + count
    classes[by_frequency] = _FIRST_FREE + np.arange(len(by_frequency)) % count

    firsts, seconds, counts = _count_bigrams(words)
    totals, bigrams = np.zeros(size, np.int64), np.zeros((size, size), np.int64)
    np.add.at(totals, classes, frequencies)
    np.add.at(bigrams, (classes[firsts], classes[seconds]), counts)
    numbers = np.arange(_TABULATED)
    x_log_x = numbers * np.log(np.maximum(numbers, 1))
    clustering = _Clustering(classes, totals, bigrams, bigrams.T.copy(), x_log_x)
    after = Neighbours.of(firsts, seconds, counts, vocabulary)
    before = Neighbours.of(seconds, firsts, counts, vocabulary)
    for _ in range(_MOST_PASSES):
        if not _exchange(clustering, by_frequency, after, before):
            break
    classes = np.unique_inverse(classes).inverse_indices.astype(np.int32)  # Some may be empty.
    if len(rare := by_frequency[frequencies[by_frequency] == 1]):
        classes[UNKNOWN] = np.bincount(classes[rare]).argmax()
    return classes


def _count_bigrams(words: Array) -> list[Array]:
    """Each distinct bigram's first word, second word and count."""
    pairs = pa.table({"first": words[:-1], "second": words[1:]})
    counted = pairs.group_by(["first", "second"], use_threads=False).aggregate([([], "count_all")])
    return [column.to_numpy() for column in counted.columns]


@kernel
def _exchange(clustering: _Clustering, words: Array, after: Neighbours, before: Neighbours) -> int:
    """Move each word to its best class, and return how many moved."""
    classes, size = clustering.classes, len(clustering.totals)
    following, preceding, gains = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size)
    moved = 0
    for word in words:
        repeats = _count_by_class(after, word, classes, following)
        _count_by_class(before, word, classes, preceding)
        old = classes[word]
        _add_word(clustering, old, following, preceding, repeats, -1)
        _gains_of_joining(clustering, following, preceding, repeats, gains)
        for new in range(_FIRST_FREE, size):
            if gains[new] > gains[classes[word]] + 1e-6:
                classes[word] = new
        _add_word(clustering, classes[word], following, preceding, repeats, 1)
        moved += classes[word] != old
    return moved


@helper
def _count_by_class(neighbours: Neighbours, word: int, classes: Array, counts: Array) -> int:
    """Count the word's neighbours of each class. Return how often it is its own neighbour."""
    counts[:] = repeats = 0
    for place in range(neighbours.words.offsets[word], neighbours.words.offsets[word + 1]):
        if neighbours.words.values[place] == word:
            repeats = neighbours.counts[place]
        else:
            counts[classes[neighbours.words.values[place]]] += neighbours.counts[place]
    return repeats


@helper
def _add_word(
    clustering: _Clustering, to: int, following: Array, preceding: Array, repeats: int, sign: int
) -> None:
    """Add a word's counts to a class, or take them out."""
    bigrams, reversed_bigrams = clustering.bigrams, clustering.reversed_bigrams
    for other in range(len(following)):
        if following[other] or preceding[other]:
            bigrams[to, other] += sign * following[other]
            bigrams[other, to] += sign * preceding[other]
            reversed_bigrams[other, to] = bigrams[to, other]
            reversed_bigrams[to, other] = bigrams[other, to]
    reversed_bigrams[to, to] = bigrams[to, to] = bigrams[to, to] + sign * repeats
    clustering.totals[to] += sign * (following.sum() + repeats)


@helper
def _gains_of_joining(
    clustering: _Clustering, following: Array, preceding: Array, repeats: int, gains: Array
) -> None:
    """Fill `gains` with the change in log likelihood if the unassigned word joins each class.

    The log likelihood is Σ n log n over class bigram counts, minus 2 Σ n log n over class counts.
    """
    table, frequency = clustering.x_log_x, following.sum() + repeats
    for new in range(len(gains)):
        # The class's bigram with itself grows on both sides at once, which the next loop misses.
        own, left, right = clustering.bigrams[new, new], preceding[new], following[new]
        gains[new] = _growth(table, own + left, right + repeats) - _growth(table, own, right)
        gains[new] -= 2 * _growth(table, clustering.totals[new], frequency)
    for other in range(len(gains)):
        if following[other]:
            for new, count in enumerate(clustering.reversed_bigrams[other]):
                gains[new] += _growth(table, count, following[other])
        if preceding[other]:
            for new, count in enumerate(clustering.bigrams[other]):
                gains[new] += _growth(table, count, preceding[other])


@helper
def _growth(x_log_x: Array, count: int, more: int) -> float:
    """By how much n log n grows from `count` to `count + more`."""
    if count + more < len(x_log_x):
        return float(x_log_x[count + more] - x_log_x[count])
    return (count + more) * math.log(count + more) - count * math.log(max(count, 1))
