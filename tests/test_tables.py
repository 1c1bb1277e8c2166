import csv

import pytest
from helpers import pairs_of, write_pairs

from groundmt.artifacts import DEGRADED, MASKED_WORDS, OUTPUTS, SCORES, Degraded, Output, Score
from groundmt.experiments.layout import Layout, TableRow
from groundmt.experiments.recovery import find_masked_words
from groundmt.experiments.runs import shuffle_pictures
from groundmt.experiments.scoring import Cell, score_recovery
from groundmt.experiments.tables import write_table
from groundmt.settings.stages import AlignmentSettings

ODD = "=1+1 <script> 5% a&b a_b"


@pytest.fixture
def table(tmp_path):
    pairs = pairs_of(["a"] * 3, ["x"] * 3) + pairs_of(["b"] * 2, ["y"] * 2, "test")
    perfect, half = [[4, 3, 2, 1, 4, 3, 2, 1, 4]] * 2, [[4, 3, 2, 1, 8, 6, 4, 2, 8]] * 2
    scores = [Score("de", ODD, "test", "bleu", seed, 10 * seed, "a|b", half) for seed in (1, 2, 3)]
    scores.append(Score("de", "base", "test", "bleu", 1, 100, "a|b", perfect))
    SCORES.write(tmp_path / "scores", scores)
    plain = {"degraded": True, "sees_pictures": False, "tagged": False}
    layout = Layout(
        title="t",
        source="en",
        targets=["de"],
        rows=[
            TableRow(system=ODD, seeds=[1, 2, 3], **plain),
            TableRow(system="base", seeds=[1], **plain),
        ],
        sets=["test"],
        metrics=["bleu", "chrf", "shuffled_bleu"],
        baseline="base",
        published={"theirs": {"chrf": 31.4}},
        published_on="their test",
        notes=["A note."],
    )
    files = {suffix: tmp_path / suffix for suffix in ("md", "tex", "csv", "parquet")}
    write_table(
        [tmp_path / "scores"], [write_pairs(tmp_path / "pairs", pairs)], **files, layout=layout
    )
    assert SCORES.read(files["parquet"]) == scores
    return lambda suffix: files[suffix].read_text("utf-8")


def test_cells_hold_the_mean_and_spread_or_say_why_not(table):
    _, row, baseline, published = csv.reader(table("csv").splitlines())
    assert row[4:7] == ["20.00 ± 10.00", "not run", "no picture"]
    assert row[7:9] == ["-50.00", "(-50.00, -50.00)"]
    assert baseline[4:8] == ["100.00", "not run", "no picture", "baseline"]
    assert published[:6] == ["published", "their test", "theirs", "", "", "31.40"]
    for suffix in ("md", "tex", "csv"):
        assert "3 in training, 2 in test" in table(suffix)
        assert "A note." in table(suffix)


def test_a_name_stays_text_in_every_format(table):
    assert f",'{ODD}," in table("csv")
    assert r"=1+1 \<script\> 5% a\&b a_b" in table("md")
    assert r"=1+1 \textless{}script\textgreater{} 5\% a\&b a\_b" in table("tex")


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
    find_masked_words(write_pairs(pairs, train + test), degraded, words, AlignmentSettings())
    assert MASKED_WORDS.read(words) == [("test:1", ["chien"]), ("test:2", ["chat", "rouge"])]

    OUTPUTS.write(
        outputs, [Output("test:1", 0, "chat rouge", 0), Output("test:2", 0, "chat chat", 0)]
    )
    cell = Cell(target="de", system="s", split="test", metric="recovery", seed=1)
    score_recovery(words, pairs, outputs, scores, cell)
    (found,) = SCORES.read(scores)
    assert (found.value, found.statistics) == (pytest.approx(100 / 3), [[0, 1], [1, 2]])
