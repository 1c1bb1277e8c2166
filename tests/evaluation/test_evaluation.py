"""Shuffled pictures, and the metrics that are ours."""

import pytest
from helpers import pairs_of, write_pairs

from groundmt.alignment.settings import AlignmentSettings
from groundmt.btg.decoding.trace import Leaf, boundary_share
from groundmt.evaluation.masked_words import find_masked_words
from groundmt.evaluation.runs import shuffle_pictures
from groundmt.evaluation.scoring import Cell, score_system
from groundmt.storage.schemas.results import OUTPUTS, SCORES, Output
from groundmt.storage.schemas.text import DEGRADED, MASKED_WORDS, Degraded


def test_a_shuffle_gives_no_sentence_its_own_picture():
    images = list("aaabbcdeee")
    shuffles = [shuffle_pictures(images, seed) for seed in range(20)]
    assert all(
        own != given for shuffle in shuffles for own, given in zip(images, shuffle, strict=True)
    )
    assert all(set(shuffle) == set(images) for shuffle in shuffles)
    assert len({*map(tuple, shuffles)}) > 5


def test_recovery_counts_the_translations_of_masked_words(tmp_path):
    train = pairs_of(
        ["red dog", "red cat", "dog", "cat"] * 5, ["chien rouge", "chat rouge", "chien", "chat"] * 5
    )
    test = pairs_of(["red dog", "red cat"], ["chien rouge", "chat rouge"], "test")
    pairs, degraded, words, outputs, scores = (tmp_path / name for name in "abcde")
    masks = [False, True], [True, True]
    DEGRADED.write(
        degraded, [Degraded(p.id, [], m, True) for p, m in zip(test, masks, strict=True)]
    )
    both = write_pairs(tmp_path / "train", train), write_pairs(pairs, test)
    find_masked_words(*both, degraded, words, AlignmentSettings())
    assert MASKED_WORDS.read(words) == [("test:1", ["chien"]), ("test:2", ["chat", "rouge"])]

    OUTPUTS.write(
        outputs, [Output("test:1", 0, "chat rouge", 0), Output("test:2", 0, "chat chat", 0)]
    )
    cell = Cell(target="de", system="s", split="test", metric="recovery", seed=1)
    score_system(scores, cell, {}, {}, pairs=pairs, outputs=outputs, masked_words=words)
    (found,) = SCORES.read(scores)
    assert (found.value, found.statistics) == (pytest.approx(100 / 3), [[0, 1], [1, 2]])


def test_boundary_share_worked_by_hand():
    used = [("<s>", "<s>"), ("a", "x"), ("b", "y"), ("c </s>", "z </s>"), ("<s>", "<s> the")]
    assert boundary_share(Leaf(source.split(), target.split()) for source, target in used) == 50
