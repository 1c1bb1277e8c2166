"""Corpora in one file, and val and test split off them."""

import csv
import io

import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

from groundmt.corpus.formats.columns import FileLayout, read_corpus_file
from groundmt.runtime import InputError

TEXTS = [['a 5" nail, bent', "ein Nagel"], ["NA", "null"], ["a dog", ""]]
TSV = 'a 5" nail, bent\tein Nagel\nNA\tnull\na dog\t\n'
CSV = '"a 5"" nail, bent",ein Nagel\nNA,null\na dog,\n'


def read(folder, name, content, **layout):
    return read_corpus_file(
        write(folder / name, content), FileLayout(source="en", target="de", **layout)
    )


@pytest.mark.parametrize(
    ("name", "content", "layout"),
    [
        ("a.tsv", TSV, {}),
        ("a.txt", "\ufeffEN\tDE\r\n" + TSV.replace("\n", "\r\n\r\n"), {}),
        ("a.tsv", "English\tGerman\n" + TSV, {"header": True}),
        ("a.tsv", "x\ty\n" + TSV, {"columns": {"source": "X", "target": 2}}),
        ("a.csv", CSV, {}),
        ("a.csv", CSV.replace('",', '"\t').replace("A,", "A\t").replace("g,", "g\t"), {}),
        ("a.CSV", "source,target\n" + CSV.replace("nail, ", "nail,\r\n") + ",\n", {}),
        ("a.csv", 'de;en\nein Nagel;"a 5"" nail, bent"\nnull;NA\n;a dog', {}),
    ],
)
def test_every_form_gives_the_same_pairs(tmp_path, name, content, layout):
    assert [example.texts for example in read(tmp_path, name, content, **layout)] == TEXTS


def test_hindi_visual_genomes_layout_needs_no_settings(tmp_path):
    (found,) = read(tmp_path, "a.txt", "42\t1\t2\t30\t40\ta cat\tएक बिल्ली\n", pictures=True)
    assert found == (["a cat", "एक बिल्ली"], "42#xywh=1,2,30,40")


def test_an_empty_further_reference_repeats_the_first(tmp_path):
    columns = {"source": 1, "target": 2, "references": [3]}
    found = read(tmp_path, "a.tsv", "a b\tx\ty\nc d\tz\t\n", columns=columns)
    assert [example.texts for example in found] == [["a b", "x", "y"], ["c d", "z", "z"]]


@pytest.mark.parametrize(
    ("name", "content", "layout", "message"),
    [
        ("a.tsv", "English\tGerman\n" + TSV, {}, "line 1 may be a header"),
        ("a.tsv", TSV + "a\tb\tc\n", {}, "line 4: 3 columns, but the first row has 2"),
        ("a.tsv", "My corpus\t\n" + TSV, {}, "line 1 may be a header or a title"),
        ("a.tsv", TSV.replace("\n", "\r"), {}, "not CR alone"),
        ("a.tsv", '"a 5"" nail"\tein Nagel\n', {}, "Name it .csv"),
        ("a.tsv", CSV, {}, "two columns or more"),
        ("a.tsv", "", {}, "two columns or more"),
        ("a.csv", CSV + '"open,b\nc,d\n', {}, "line 4: .* Check its quotes"),
        ("a.csv", "a,b;c\n", {}, "commas or semicolons"),
        ("a.tsv", "a\tb\tc\n", {}, "has 3 columns. Say which"),
        ("a.tsv", TSV, {"columns": {"source": 1, "target": 3}}, "no column 3"),
        ("a.csv", "src,trg\n", {"columns": {"source": "scr", "target": 2}}, "mean 'src'"),
        ("a.tsv", TSV, {"pictures": True}, "name their column"),
        ("a.txt", "1\t1\t1\t1\t1\ta\tb\n2\t1\tx\t1\t1\ta\tb\n", {}, "line 2: a box is"),
    ],
)
def test_an_unclear_or_bad_file_is_refused(tmp_path, name, content, layout, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content, **layout)


CELLS = st.lists(st.text("ab\"',;=é", min_size=1), min_size=1, max_size=3).map(" ".join)


@given(st.lists(st.lists(CELLS, min_size=2, max_size=2), max_size=4), st.sampled_from(",;"))
def test_what_a_spreadsheet_writes_comes_back(tmp_path_factory, rows, delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([["en", "de"], *rows])
    found = read(tmp_path_factory.getbasetemp(), "a.csv", text.getvalue())
    assert [example.texts for example in found] == rows
