from contextlib import suppress
from itertools import product
from random import Random

import numpy as np
import pytest
from damage import EDITS, damaged, many
from helpers import pairs_of, write, write_pairs
from hypothesis import given
from hypothesis import strategies as st

from groundmt.alignment.aligner import align, align_words
from groundmt.alignment.hmm import EMPTY_PROBABILITY, hmm_posteriors
from groundmt.alignment.pharaoh import format_links, parse_links
from groundmt.alignment.settings import AlignmentSettings
from groundmt.alignment.stage import export_links, import_links
from groundmt.alignment.symmetrize import symmetrize
from groundmt.corpus.encoding import Ragged
from groundmt.runtime import InputError
from groundmt.storage.schemas.phrase_based import LINKS, Links


@pytest.mark.parametrize(("observed", "hidden"), [(1, 1), (4, 2), (3, 4)])
def test_forward_backward_equals_a_sum_over_all_alignments(observed, hidden):
    random = np.random.default_rng(hidden)
    emission, empty = random.random((observed, hidden)), random.random(observed)
    jumps = random.random(13)

    def move(start, end):
        return jumps[6 + end - start] / sum(
            jumps[6 + other - start] for other in range(1, hidden + 2)
        )

    posteriors, jump_counts = np.zeros((observed, hidden + 1)), np.zeros(13)
    for path in product(range(hidden + 1), repeat=observed):  # 0 is the empty word.
        probability, position, taken = 1.0, 0, []
        for j, i in enumerate(path):
            if i:
                probability *= (1 - EMPTY_PROBABILITY) * move(position, i) * emission[j, i - 1]
                taken.append(6 + i - position)
                position = i
            else:
                probability *= EMPTY_PROBABILITY * empty[j]
        probability *= move(position, hidden + 1)
        posteriors[range(observed), path] += probability
        np.add.at(jump_counts, taken, probability)

    total, counts = posteriors[0].sum(), np.zeros(13)
    hmm_posteriors(emission, empty, jumps, counts)
    assert np.column_stack([empty, emission]) == pytest.approx(posteriors / total)
    assert counts == pytest.approx(jump_counts / total)


def test_grow_diag_final_and_worked_by_hand():
    # Both have 0-0. Growing adds 1-1 and then 1-2; 4-4 joins two free words; 3-0 does neither.
    sides = symmetrize(Ragged.of([[0, -1, -1, 0, 4]]), Ragged.of([[0, 1, 1, -1, -1]]))
    assert [side.values.tolist() for side in sides] == [[0, 1, 1, 4], [0, 1, 2, 4]]


@pytest.mark.parametrize("hmm_iterations", [0, 5])
def test_a_cipher_with_a_swap_is_aligned_exactly(hmm_iterations):
    random = Random(0)
    sources = [
        [f"s{n}" for n in random.sample(range(30), random.randint(3, 9))] for _ in range(300)
    ]
    targets = [[word.upper() for word in (b, a, *rest)] for a, b, *rest in sources]
    settings = AlignmentSettings(hmm_iterations=hmm_iterations)
    *found, empty = align_words([*sources, []], [*targets, ["S1"]], settings)
    assert found == [[(0, 1), (1, 0), *((i, i) for i in range(2, len(s)))] for s in sources]
    assert empty == []


@pytest.mark.parametrize("threads", [1, 3])
def test_shards_and_threads_change_no_link(threads, monkeypatch):
    random = Random(1)
    sources = [random.sample(range(3, 40), random.randint(0, 12)) for _ in range(200)]
    # Noise leaves many links in doubt, so that they depend on every count.
    targets = [[w if random.random() < 0.4 else random.randint(3, 60) for w in s] for s in sources]
    texts = Ragged.of([*sources, [3]]), Ragged.of([*targets, []])
    whole = align(*texts, AlignmentSettings())
    monkeypatch.setattr("groundmt.alignment.expectation._CELLS_PER_SHARD", 90)
    in_shards = align(*texts, AlignmentSettings(), threads)
    assert len(whole[0].values) > 500
    assert [side.as_column() for side in in_shards] == [side.as_column() for side in whole]


@given(st.sets(st.tuples(st.integers(0, 20), st.integers(0, 30))))
def test_links_survive_a_round_trip(links):
    assert parse_links(format_links(links), 21, 31, "here") == sorted(links)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("0-0\n\n0-2\n", "links, line 3: 0-2 is outside a pair of 1 and 2 words"),
        ("0:0\n\n0-0\n", "links, line 1: '0:0' is not a link"),
        ("0-0\n0-0\n", "3 lines in .*text\n  2 lines in .*links"),
    ],
)
def test_given_links_follow_the_lines_of_the_text_and_are_checked(tmp_path, lines, message):
    first, _dropped, third = pairs_of(["a", "", "b"], ["x", "", "y z"])
    pairs, text = (
        write_pairs(tmp_path / "pairs", [first, third]),
        write(tmp_path / "text", "a\n\nb\n"),
    )
    import_links(pairs, text, write(tmp_path / "links", "\ufeff0-0\r\n\r\n0-1"), tmp_path / "out")
    assert LINKS.read(tmp_path / "out") == [Links("train:1", [0], [0]), Links("train:3", [0], [1])]
    export_links(tmp_path / "out", text, tmp_path / "again")
    assert (tmp_path / "again").read_text() == "0-0\n\n0-1\n"
    with pytest.raises(InputError, match=message):
        import_links(pairs, text, write(tmp_path / "links", lines), tmp_path / "out")


@many
@given(EDITS)
def test_damaged_links(edits):
    line = damaged(format_links([(0, 1), (2, 2), (3, 0)]).encode(), edits).decode("latin-1")
    with suppress(InputError):
        assert all(0 <= i < 4 and 0 <= j < 3 for i, j in parse_links(line, 4, 3, "here"))
