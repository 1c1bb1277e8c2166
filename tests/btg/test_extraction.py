import math
from collections import defaultdict

import numpy as np
import pytest
from btg import plain
from helpers import pairs_of, write_pairs
from hypothesis import given
from hypothesis import strategies as st

from groundmt.artifacts import LINKS, PHRASES, REORDERING, Links
from groundmt.btg.blocks import AlignedCorpus, corpus_blocks
from groundmt.btg.moses import export_phrase_table
from groundmt.btg.phrases import score_phrases
from groundmt.btg.reordering import sentence_examples, train_reordering
from groundmt.settings.stages import PhraseSettings, ReorderingSettings


def links_of(all_links):
    return [
        Links(f"train:{line}", [i for i, _ in links], [j for _, j in links])
        for line, links in enumerate(all_links, 1)
    ]


def aligned(*sentences, tagged=False):
    sources, targets, links = zip(*sentences, strict=True)
    return AlignedCorpus.of(pairs_of(sources, targets), links_of(links), tagged)


def table_of(corpus, **settings):
    columns = score_phrases(corpus, PhraseSettings(**settings))
    rows = zip(*(columns[name].to_pylist() for name in ("source", "target", "scores")), strict=True)
    return {(" ".join(s), " ".join(t)): np.exp(scores) for s, t, scores in rows}


@st.composite
def grids(draw):
    rows, columns = draw(st.integers(1, 7)), draw(st.integers(1, 7))
    cell = st.tuples(st.integers(0, rows - 1), st.integers(0, columns - 1))
    return sorted(draw(st.sets(cell, max_size=8))), rows, columns


@given(grids(), st.integers(1, 8), st.booleans())
def test_extraction_equals_the_definition(grid, longest, tagged):
    links, rows, columns = grid
    # Unlinked neighbours show whether a block reaches past its own sentence.
    filler = ("f", "f f", [])
    corpus = aligned(filler, ("s " * rows, "t " * columns, links), filler, tagged=tagged)
    if tagged:
        links = [(0, 0), *((i + 1, j + 1) for i, j in links), (rows + 1, columns + 1)]
        rows, columns = rows + 2, columns + 2
    origin = np.repeat([corpus.source.text.offsets[1], corpus.target.text.offsets[1]], 2)
    shifted = (corpus_blocks(corpus.source, corpus.target, longest) - origin).tolist()
    found = [tuple(block) for block in shifted if 0 <= block[0] < rows]
    assert sorted(found) == sorted(plain.blocks(links, rows, columns, longest))


@given(grids())
def test_each_corner_gives_its_smallest_straight_and_largest_inverted_blocks(grid):
    links, rows, columns = grid
    blocks = plain.blocks(links, rows, columns)

    def size(*pair):
        return sum(j - i + m - k for i, j, k, m in pair)

    corners = defaultdict(list)
    for left in blocks:
        for right in blocks:
            if left[1] == right[0] and left[3] == right[2]:
                corners[0, left[1], left[3]].append((left, right))
            if left[1] == right[0] and right[3] == left[2]:
                corners[1, left[1], left[2]].append((left, right))

    corpus = aligned(("s " * rows, "t " * columns, links))
    examples = sentence_examples(corpus.source, corpus.target, 0).tolist()
    assert len(examples) == len(corners)
    for inverted, *edges in examples:
        left, right = tuple(edges[:4]), tuple(edges[4:])
        rivals = corners.pop((inverted, left[1], left[3 - inverted]))
        assert (left, right) in rivals
        assert size(left, right) == (max if inverted else min)(size(*pair) for pair in rivals)


HOUSES = (
    ("the house", "das haus", [(0, 0), (1, 1)]),
    ("the book", "das buch", [(0, 0), (1, 1)]),
    ("the house", "ja der bau", [(0, 1), (1, 2)]),
    ("red book", "rotbuch", [(0, 0), (1, 0)]),
)


def test_phrase_scores_worked_by_hand():
    table = table_of(aligned(*HOUSES), smoothing="none")
    # "the" is extracted with das twice, der, and "ja der"; it is linked to das twice and der once.
    assert table["the", "das"] == pytest.approx([1, 2 / 4, 1, 2 / 3])
    # "ja" is the only unlinked word, so p(ja | nothing) is 1.
    assert table["the house", "ja der bau"] == pytest.approx([1, 1 / 3, 1, 1 * 1 / 3 * 1 / 2])
    # Each word given rotbuch is 1/2; rotbuch given the two is the mean of 1 and 1/2.
    assert table["red book", "rotbuch"] == pytest.approx([1, 1, 1 / 4, 3 / 4])
    assert ("red", "rotbuch") not in table


def test_the_moses_table_has_its_order_of_scores(tmp_path):
    columns = score_phrases(aligned(*HOUSES), PhraseSettings(smoothing="none"))
    PHRASES.write_columns(tmp_path / "phrases", columns)
    export_phrase_table(tmp_path / "phrases", tmp_path / "table")
    assert "red book ||| rotbuch ||| 1 0.25 1 0.75\n" in (tmp_path / "table").read_text()


def test_smoothing_worked_by_hand():
    table = table_of(aligned(*HOUSES))
    # Fixed discounts take 1 from das and 1/2 from each of two others; das is in 1 of 11 pairs.
    assert len(table) == 11
    assert table["the", "das"][1] == pytest.approx((2 - 1) / 4 + (2 / 4) * (1 / 11))


def test_only_the_best_options_are_kept():
    table = table_of(aligned(*HOUSES), options=1)
    assert [target for source, target in table if source == "the"] == ["das"]


def test_tags_are_words_linked_to_their_twins():
    table = table_of(aligned(*HOUSES, tagged=True))
    assert {("<s> the", "<s> das"), ("<s>", "<s> ja"), ("book </s>", "buch </s>")} <= set(table)
    assert all(("<s>" in source) == ("<s>" in target) for source, target in table)


def test_maxent_learns_which_words_swap(tmp_path):
    straight, swapped = [(0, 0), (1, 1)], [(0, 1), (1, 0)]
    kinds = [("red cat", "chat rouge", swapped), *[("big cat", "gros chat", straight)] * 2]
    sources, targets, links = zip(*kinds * 100, strict=True)
    LINKS.write(tmp_path / "links", links_of(links))
    pairs = write_pairs(tmp_path / "pairs", pairs_of(sources, targets))
    train_reordering(pairs, tmp_path / "links", tmp_path / "model", False, ReorderingSettings())

    about = REORDERING.about(tmp_path / "model")
    weights = {row[:3]: row.weight for row in REORDERING.read(tmp_path / "model")}
    assert about["flat_bias"] == pytest.approx(math.log(101 / 201))
    assert about["held_out"] == pytest.approx(
        {"accuracy": 1, "inverted_f1": 1, "always_straight_accuracy": 2 / 3}
    )
    red = plain.reordering_features(["red"], ["rouge"], ["cat"], ["chat"])
    big = plain.reordering_features(["big"], ["gros"], ["cat"], ["chat"])
    assert set(weights) == {*red, *big}
    assert about["bias"] + sum(map(weights.get, red)) > 2
    assert about["bias"] + sum(map(weights.get, big)) < -2
