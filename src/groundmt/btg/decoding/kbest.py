"""The k best distinct translations in a chart, found lazily (Huang and Chiang 2005).

A node is a place in `Chart.kept`. Each node lists its derivations with distinct words, the best
first, and only as far as is asked of it. Dropping duplicates at every node matters: one string in
straight order has a Catalan number of bracketings.
"""

from typing import NamedTuple

import numpy as np

from groundmt.btg.decoding.chart import COPY, INVERTED, NONE, PHRASE, STRAIGHT, Chart
from groundmt.btg.features import FEATURES, is_boundary, rule_features
from groundmt.btg.hashing import MIXER
from groundmt.btg.phrase_table import PhraseTable, words_of
from groundmt.corpus.encoding import Ragged
from groundmt.runtime.kernels import Array, Record, helper, kernel, routine

_DERIVATION = np.dtype(
    [
        ("score", np.float64),
        # A polynomial hash of the words, and the factor for the hash of any words before them.
        ("hash", np.int64),
        ("shift", np.int64),
        ("item", np.int32),
        ("left", np.int32),
        ("right", np.int32),
        ("next", np.int32),  # In the node's queue, and later in its list.
    ]
)
# Derivations count from 1, so that a node of all zeros is one that is not yet visited.
_NODE = np.dtype(
    [(field, np.int32) for field in ("first", "last", "queue", "popped", "visited", "exhausted")]
)
_DONE, _FULL = -1, -2
_FEATURE_COUNT = len(FEATURES)  # Compiled code cannot read a dict.


class KBest(NamedTuple):
    """A sentence's translations, the best first. Each field has one row per translation."""

    words: Ragged
    features: Array
    scores: Array
    hashes: Array


class _Forest(NamedTuple):
    chart: Chart
    phrases: PhraseTable
    nodes: Array
    derivations: Array
    size: Array
    stack: Array


@kernel
def best_translations(chart: Chart, phrases: PhraseTable, k: int) -> KBest:
    """The k best distinct translations in a filled chart, with their features."""
    length, goal = len(chart.spans), chart.sizes[1] - 1
    capacity = 64 * (length + k)
    while True:
        forest = _Forest(
            chart,
            phrases,
            np.zeros(goal + 1, _NODE),
            np.empty(capacity, _DERIVATION),
            np.ones(1, np.int64),
            np.empty(length + 2, np.int64),
        )
        count = _enumerate(forest, goal, k)
        if count != _FULL:
            break
        capacity *= 4

    words = np.empty(count * length * phrases.longest_target, np.int32)
    offsets, features = np.zeros(count + 1, np.int64), np.zeros((count, _FEATURE_COUNT))
    scores, hashes = np.empty(count), np.empty(count, np.int64)
    number = forest.nodes[goal].first
    for rank in range(count):
        offsets[rank + 1] = _unfold(forest, number, words, offsets[rank], features[rank])
        derivation = forest.derivations[number]
        scores[rank], hashes[rank], number = derivation.score, derivation.hash, derivation.next
    return KBest(Ragged(words[: offsets[-1]].copy(), offsets), features, scores, hashes)


@routine
def _enumerate(forest: _Forest, goal: int, k: int) -> int:
    """List up to k goal derivations, and count them. Each node on the stack must list one more."""
    for count in range(k):
        forest.stack[0], depth = goal, 1
        while depth:
            awaited = _find_next(forest, forest.stack[depth - 1])
            if awaited == _FULL:
                return _FULL
            if awaited == _DONE:
                depth -= 1
            else:
                forest.stack[depth], depth = awaited, depth + 1
        if forest.nodes[goal].exhausted:
            return count
    return k


@helper
def _find_next(forest: _Forest, place: int) -> int:
    """List one more derivation of the node, or name the child that must do so first."""
    node = forest.nodes[place]
    if not node.visited:
        node.visited, item = True, forest.chart.kept[place]
        while item != NONE:
            if not _enqueue(forest, node, item, 0, 0, forest.chart.items[item].score):
                return _FULL
            item = forest.chart.items[item].alternative
    while True:
        awaited = _enqueue_successors(forest, node) if node.popped else _DONE
        if awaited != _DONE:
            return awaited
        if not node.queue:
            node.exhausted = True
            return _DONE
        best = forest.derivations[node.queue]
        awaited = _attach_children(forest, best)
        if awaited != _DONE:
            return awaited
        node.popped, node.queue, best.next = node.queue, best.next, 0
        _hash_words(forest, best)
        if _list_if_new(forest.derivations, node, node.popped):
            return _DONE


@helper
def _enqueue(forest: _Forest, node: Record, item: int, left: int, right: int, score: float) -> bool:
    """Insert into the node's sorted queue; false if there is no room."""
    derivations, number = forest.derivations, forest.size[0]
    if number == len(derivations):
        return False
    forest.size[0] += 1
    before, after = 0, node.queue
    while after and derivations[after].score >= score:
        before, after = after, derivations[after].next
    new = derivations[number]
    new.score, new.item, new.left, new.right, new.next = score, item, left, right, after
    if before:
        derivations[before].next = number
    else:
        node.queue = number
    return True


@helper
def _attach_children(forest: _Forest, derivation: Record) -> int:
    """Give a new derivation the best of each child, or return a child that has listed none yet."""
    item = forest.chart.items[derivation.item]
    if item.rule < STRAIGHT or derivation.left:
        return _DONE
    for child in (item.left, item.right):
        if child != NONE and not forest.nodes[child].first:
            return int(child)
    derivation.left = forest.nodes[item.left].first
    derivation.right = 0 if item.right == NONE else forest.nodes[item.right].first
    return _DONE


@helper
def _enqueue_successors(forest: _Forest, node: Record) -> int:
    """Queue the popped derivation's successors: advance its right child, and its left child too.

    The left child advances only while the right is at its best, so nothing is queued twice.
    """
    derivations, popped = forest.derivations, forest.derivations[node.popped]
    item = forest.chart.items[popped.item]
    steps_left = popped.right == 0 or popped.right == forest.nodes[item.right].first
    left, right = popped.left if steps_left else 0, popped.right
    for child, derivation in ((item.left, np.int32(left)), (item.right, right)):
        if derivation and not derivations[derivation].next and not forest.nodes[child].exhausted:
            return int(child)
    node.popped = 0
    next_left = derivations[left].next if left else 0
    next_right = derivations[right].next if right else 0
    if next_left:
        score = popped.score - derivations[left].score + derivations[next_left].score
        if not _enqueue(forest, node, popped.item, next_left, popped.right, score):
            return _FULL
    if next_right:
        score = popped.score - derivations[right].score + derivations[next_right].score
        if not _enqueue(forest, node, popped.item, popped.left, next_right, score):
            return _FULL
    return _DONE


@helper
def _hash_words(forest: _Forest, derivation: Record) -> None:
    item = forest.chart.items[derivation.item]
    derivation.hash, derivation.shift = 0, 1
    if item.rule == PHRASE:
        for word in forest.phrases.words[words_of(forest.phrases, item.left)]:
            _extend_hash(derivation, word + 1, MIXER)
    elif item.rule == COPY:
        _extend_hash(derivation, item.left + 1, MIXER)
    else:
        for child in _in_target_order(item, derivation):
            if child:
                part = forest.derivations[child]
                _extend_hash(derivation, part.hash, part.shift)


@helper
def _extend_hash(derivation: Record, hash: int, shift: int) -> None:
    derivation.hash = derivation.hash * shift + hash
    derivation.shift *= shift


@helper
def _in_target_order(item: Record, derivation: Record) -> tuple[int, int]:
    left, right = derivation.left, derivation.right
    return (right, left) if item.rule == INVERTED else (left, right)


@helper
def _list_if_new(derivations: Array, node: Record, number: int) -> bool:
    listed = node.first
    while listed:
        if derivations[listed].hash == derivations[number].hash:
            return False
        listed = derivations[listed].next
    if node.first:
        derivations[node.last].next = number
    else:
        node.first = number
    node.last = number
    return True


@routine
def _unfold(forest: _Forest, number: int, words: Array, end: int, features: Array) -> int:
    """Append a derivation's words at `end`, add up its features, and return the new end."""
    forest.stack[0], depth = number, 1
    while depth:
        depth -= 1
        derivation = forest.derivations[forest.stack[depth]]
        item = forest.chart.items[derivation.item]
        for feature, value in enumerate(rule_features(item, forest.phrases)):
            features[feature] += value
        if item.rule == PHRASE:
            for word in forest.phrases.words[words_of(forest.phrases, item.left)]:
                end = _emit(word, words, end)
        elif item.rule == COPY:
            end = _emit(item.left, words, end)
        else:
            first, second = _in_target_order(item, derivation)
            for child in (second, first):
                if child:
                    forest.stack[depth], depth = child, depth + 1
    return end


@helper
def _emit(word: int, words: Array, end: int) -> int:
    if is_boundary(word):
        return end
    words[end] = word
    return end + 1
