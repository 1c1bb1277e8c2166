import csv

import pytest
from helpers import pairs_of, write_pairs

from groundmt.reporting.layout import TableLayout, TableRow
from groundmt.reporting.stored_table import StoredTable
from groundmt.reporting.tables import write_table
from groundmt.storage.schemas.results import SCORES, Score

ODD = "=1+1 <script> 5% a&b a_b"


@pytest.fixture
def table(tmp_path):
    pairs = [
        write_pairs(tmp_path / split, pairs_of(["a"] * size, ["x"] * size, split))
        for split, size in (("train", 3), ("test", 2))
    ]
    perfect, half = [[4, 3, 2, 1, 4, 3, 2, 1, 4]] * 2, [[4, 3, 2, 1, 8, 6, 4, 2, 8]] * 2
    scores = [Score("de", ODD, "test", "bleu", seed, 10 * seed, "a|b", half) for seed in (1, 2, 3)]
    scores.append(Score("de", "base", "test", "bleu", 1, 100, "a|b", perfect))
    scores += [Score("de", ODD, "test", "seconds", 1, 0.00051234, "", [])]
    scores += [Score("de", "base", "test", "seconds", 1, 54.321, "", [])]
    SCORES.write(tmp_path / "scores", scores)
    plain = {"degraded": True, "skipped": {"shuffled_bleu": "no picture"}}
    layout = TableLayout(
        title="t",
        source="en",
        targets=["de"],
        rows=[
            TableRow(system=ODD, seeds=[1, 2, 3], **plain),
            TableRow(system="base", seeds=[1], use_of_val="weights were tuned", **plain),
        ],
        sets=["test"],
        metrics=["bleu", "chrf", "shuffled_bleu", "seconds"],
        baseline="base",
        published={"theirs": {"chrf": 31.4}},
        published_on="their test",
        notes=["A\n\nnote."],
        val="test",
    )
    files = {suffix: tmp_path / suffix for suffix in ("md", "tex", "csv", "parquet")}
    write_table([tmp_path / "scores"], pairs, **files, layout=layout)
    assert SCORES.read(files["parquet"]) == scores
    return lambda suffix: files[suffix].read_text("utf-8")


def test_cells_hold_the_mean_and_spread_or_say_why_not(table):
    _, row, baseline, published = csv.reader(table("csv").splitlines())
    assert row[4:7] == ["20.00 ± 10.00", "not run", "no picture"]
    assert row[9:12] == ["0.000512", "-50.00", "(-50.00, -50.00)"]
    assert baseline[4:11] == ["100.00", "not run", "no picture", "", "", "54.3", "baseline"]
    assert published[:6] == ["published", "their test", "theirs", "", "", "31.40"]
    for suffix in ("md", "tex", "csv"):
        assert "3 in training, 2 in test" in table(suffix)
        assert "A note." in table(suffix)


def test_a_name_stays_text_in_every_format(table):
    assert f",'{ODD}," in table("csv")
    assert r"=1+1 \<script\> 5% a\&b a_b" in table("md")
    assert r"=1+1 \textless{}script\textgreater{} 5\% a\&b a\_b" in table("tex")


def test_a_table_says_what_its_tests_leave_out_and_who_was_tuned_on_its_set(table, tmp_path):
    warning = "For base, the weights were tuned on test itself"
    assert warning in table("md")
    assert "A row with one seed is taken to vary as much" in table("md")
    ((_, points),) = StoredTable.read(tmp_path / "parquet").findings
    assert points[0].startswith(
        f"base is best, with 100.00 BLEU. It leads {ODD}, the next best, by 50"
    )
    assert points[1].startswith(warning)
