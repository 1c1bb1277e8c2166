"""CKY search with cube pruning (Chiang 2007).

Every word has an option or is copied, and straight merges are always allowed, so every sentence
gets a translation. With limits that prune nothing, the chart holds every derivation.
"""

from typing import NamedTuple

import numpy as np

from groundmt.btg.decoding import rules
from groundmt.btg.decoding.chart import INVERTED, ITEM, NONE, RANGE, STRAIGHT, Chart
from groundmt.btg.decoding.heap import Heap, pop, push
from groundmt.btg.decoding.inputs import ChartInput, DecoderTables, SearchLimits
from groundmt.btg.maxent import LEFT, RIGHT, SOURCES, Ends, block_odds, pair_odds
from groundmt.btg.phrase_table import options_of
from groundmt.runtime.kernels import Array, Record, helper, kernel, routine

Span = tuple[int, int]


class Workspace(NamedTuple):
    """Scratch space for the span that is being filled."""

    heap: Heap
    candidates: Array
    """Merges that are scored, but not yet in the chart."""
    source_odds: Array
    """For each split point, what the source words add to the log odds of an inversion."""
    bests: Array
    """The best item so far for each recombination signature (`rules.signature`)."""
    signatures: Array
    sizes: Array
    """How much of `candidates` and of `bests` is in use."""


class ChartSearch(NamedTuple):
    """All that the search of one sentence reads and writes."""

    tables: DecoderTables
    weights: Array
    sentence: ChartInput
    limits: SearchLimits
    chart: Chart
    work: Workspace


@kernel
def parse(
    tables: DecoderTables, weights: Array, sentence: ChartInput, limits: SearchLimits
) -> Chart:
    """Fill a chart. Its last kept item is the goal, with an alternative for each translation."""
    length = len(sentence.words)
    widest = _widest_inner_span(tables, limits, length)
    per_span = limits.pop_limit + tables.phrases.most_options
    chart = Chart(
        np.empty((length * (widest + 1) + 1) * per_span, ITEM),
        np.empty(length * (widest + 1) * min(limits.beam, per_span) + 1, np.int32),
        np.zeros((length, widest + 1), RANGE),
        np.zeros(2, np.int64),
    )
    room = 2 * length + 2 * per_span
    work = Workspace(
        Heap(np.empty(room), np.empty(room, np.int64), np.zeros(1, np.int64)),
        np.empty(room, ITEM),
        np.empty(length),
        np.empty(per_span, np.int64),
        np.empty(per_span, np.int64),
        np.zeros(2, np.int64),
    )
    _fill_chart(ChartSearch(tables, weights, sentence, limits, chart, work))
    return chart


@helper
def _widest_inner_span(tables: DecoderTables, limits: SearchLimits, length: int) -> int:
    """The widest span that gets items, apart from the spans that start the sentence."""
    if limits.linear:
        return min(length, max(limits.window - 1, tables.phrases.longest_source))
    return length


@helper
def _range_of(chart: Chart, start: int, end: int) -> Record:
    """The span's range in `kept`, to read or write."""
    return chart.spans[end - 1, end - start if start else 0]


@routine
def _fill_chart(search: ChartSearch) -> None:
    length, widest = len(search.sentence.words), search.chart.spans.shape[1] - 1
    for end in range(1, length + 1):
        for start in range(end - 1, max(0, end - widest - 1), -1):
            _fill_span(search, (start, end))
        _fill_span(search, (0, end))
    _close_sentence(search)


@routine
def _fill_span(search: ChartSearch, span: Span) -> None:
    work = search.work
    work.sizes[0] = work.sizes[1] = work.heap.size[0] = 0
    best = _add_lexical_items(search, span)
    if span[0] == 0 or not search.limits.linear or _may_invert(search, span):
        _add_merges(search, span, best)
    _keep_best(search, span)


@helper
def _add_lexical_items(search: ChartSearch, span: Span) -> float:
    """Add the span's phrase options, or else copy its word. Return the best score."""
    start, end = span
    tables, chart = search.tables, search.chart
    first, last = options_of(tables.phrases, search.sentence.words[start:end])
    best = -np.inf
    for option in range(first, last):
        rules.apply_phrase(chart.items[chart.sizes[0]], tables, search.weights, option, end - start)
        best = max(best, _commit(chart, search.work))
    if first == last and end - start == 1:
        word = search.sentence.copies[start]
        rules.apply_copy(chart.items[chart.sizes[0]], tables, search.weights, word)
        best = _commit(chart, search.work)
    return best


@helper
def _may_invert(search: ChartSearch, span: Span) -> bool:
    """Whether the swapping window and the punctuation rule allow an inversion in the span."""
    start, end = span
    fixed = search.sentence.fixed_before
    return bool(end - start < search.limits.window and fixed[start] == fixed[end])


@helper
def _source_ends(sentence: ChartInput, start: int, end: int) -> Ends:
    return int(sentence.words[start]), int(sentence.words[end - 1])


@helper
def _add_merges(search: ChartSearch, span: Span, best: float) -> None:
    """Add the best merges of two narrower spans, by cube pruning.

    Each split and order is a grid of left by right items, explored from its best corner.
    """
    start, end = span
    chart, work, sentence = search.chart, search.work, search.sentence
    last_rule = INVERTED if _may_invert(search, span) else STRAIGHT
    for split in range(max(start + 1, end - chart.spans.shape[1] + 1), end):
        left, right = _range_of(chart, start, split), _range_of(chart, split, end)
        if left.first < left.end and right.first < right.end:
            ends = _source_ends(sentence, start, split), _source_ends(sentence, split, end)
            model = search.tables.reordering
            work.source_odds[split] = model.bias + pair_odds(model, SOURCES, *ends)
            for rule in range(STRAIGHT, last_rule + 1):
                _propose(search, rule, split, left.first, right.first)

    for _ in range(search.limits.pop_limit):
        if not work.heap.size[0] or work.heap.scores[0] < best - search.limits.threshold:
            break
        chart.items[chart.sizes[0]] = work.candidates[pop(work.heap)]
        item = chart.items[chart.sizes[0]]
        best = max(best, _commit(chart, work))
        left, right = _range_of(chart, start, item.split), _range_of(chart, item.split, end)
        # The left child advances only in the first column, so no grid point is reached twice.
        if item.right + 1 < right.end:
            _propose(search, item.rule, item.split, item.left, item.right + 1)
        if item.right == right.first and item.left + 1 < left.end:
            _propose(search, item.rule, item.split, item.left + 1, item.right)


@helper
def _propose(search: ChartSearch, rule: int, split: int, left: int, right: int) -> None:
    """Score one merge, and put it on the heap of candidates."""
    chart, work = search.chart, search.work
    item = work.candidates[work.sizes[0]]
    item.rule, item.split, item.left, item.right = rule, split, left, right
    children = chart.items[chart.kept[left]], chart.items[chart.kept[right]]
    rules.apply_merge(item, search.tables, search.weights, *children, work.source_odds[split])
    push(work.heap, item.score, work.sizes[0])
    work.sizes[0] += 1


@helper
def _commit(chart: Chart, work: Workspace) -> float:
    """Add the item just built to the chart, recombine it, and return its score."""
    number = chart.sizes[0]
    chart.sizes[0] += 1
    item, mark = chart.items[number], rules.signature(chart.items[number])
    place = 0
    while place < work.sizes[1] and work.signatures[place] != mark:
        place += 1
    if place == work.sizes[1]:
        work.bests[place], work.signatures[place], item.alternative = number, mark, NONE
        work.sizes[1] += 1
    elif item.score > chart.items[work.bests[place]].score:
        work.bests[place], item.alternative = number, work.bests[place]
    else:
        rival = chart.items[work.bests[place]]
        rival.alternative, item.alternative = number, rival.alternative
    return float(item.score)


@helper
def _keep_best(search: ChartSearch, span: Span) -> None:
    """Keep the span's best items: at most `beam`, and none far below the best."""
    chart, heap, model = search.chart, search.work.heap, search.tables.reordering
    heap.size[0] = 0
    for number in search.work.bests[: search.work.sizes[1]]:
        push(heap, chart.items[number].score, number)
    floor = heap.scores[0] - search.limits.threshold
    source = _source_ends(search.sentence, *span)
    kept = _range_of(chart, *span)
    kept.first = kept.end = chart.sizes[1]
    while heap.size[0] and heap.scores[0] >= floor and kept.end - kept.first < search.limits.beam:
        chart.kept[kept.end] = pop(heap)
        item = chart.items[chart.kept[kept.end]]
        item.as_left = block_odds(model, LEFT, source, rules.target_ends(item))
        item.as_right = block_odds(model, RIGHT, source, rules.target_ends(item))
        kept.end += 1
    chart.sizes[1] = kept.end


@helper
def _close_sentence(search: ChartSearch) -> None:
    """Add a goal item for each translation of the whole sentence."""
    chart, sentence = search.chart, search.sentence
    kept = _range_of(chart, 0, len(sentence.words))
    newest = NONE
    for place in range(kept.first, kept.end):
        item, whole = chart.items[chart.sizes[0]], chart.items[chart.kept[place]]
        rules.apply_goal(item, search.tables, search.weights, whole, sentence.boundaries)
        item.left, item.alternative, newest = place, newest, chart.sizes[0]
        chart.sizes[0] += 1
    chart.kept[chart.sizes[1]] = newest
    chart.sizes[1] += 1
