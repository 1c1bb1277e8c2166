"""Corpora in one file, as people and their programs save them."""

import csv
import gzip
import io
import json
import re
import zipfile
from contextlib import suppress
from xml.sax.saxutils import escape

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from damage import EDITS, damaged, many
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

from groundmt.corpus.formats.header import FileLayout
from groundmt.corpus.formats.reading import read_corpus_file
from groundmt.runtime import InputError

TEXTS = [['a 5" nail, bent', "ein Nägelchen"], ["NA", "null"], ["a dog & <b>", ""], ["42", "007"]]
TSV = "".join(f"{source}\t{target}\n" for source, target in TEXTS)
SWAPPED = [row[::-1] for row in TEXTS]
FLAT = [{"id": n, "de": de or None, "en": en} for n, (en, de) in enumerate(TEXTS)]
NESTED = [{"translation": {"de": de, "en": en}, "tags": [1]} for en, de in TEXTS]


def delimited(rows, delimiter=",", **options):
    csv.writer(text := io.StringIO(), delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def workbook(*sheets, hidden=()):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{number}")
        sheet.sheet_state = "hidden" if number in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def parquet(records, **options):
    pq.write_table(pa.Table.from_pylist(records, **options), content := io.BytesIO())
    return content.getvalue()


def json_lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def tmx(rows=SWAPPED, codes=("de-DE", "EN-us"), encoding="UTF-8"):
    variant = '<tuv xml:lang="{}"><prop type="x">no</prop><seg>{}</seg></tuv>'.format
    units = (f"<tu>{''.join(map(variant, codes, map(escape, row)))}</tu>\n" for row in rows)
    start = f'<?xml version="1.0" encoding="{encoding}"?>\n<!DOCTYPE tmx SYSTEM "tmx14.dtd">'
    return f"{start}<tmx><header/><body>{''.join(units)}</body></tmx>"


CSV = delimited(TEXTS)


def read_file(folder, name, content, **layout):
    layout = FileLayout(**{"source": "en", "target": "de"} | layout)
    return read_corpus_file(write(folder / name, content), layout)


def read(*file, **layout):
    return [row.texts for row in read_file(*file, **layout).rows]


FORMS = {
    "plain.tsv": TSV,
    "windows.txt": "\ufeffEN\tDE\r\n" + TSV.replace("\n", "\r\n\r\n"),
    "packed.TSV.GZ": gzip.compress(TSV.encode()),
    "excel.txt": delimited(TEXTS, "\t"),
    "r.tsv": delimited(TEXTS, "\t", quoting=csv.QUOTE_ALL),
    "broken line.txt": delimited(TEXTS, "\t").replace("a dog & <b>", '"a dog\n& <b>"'),
    "title.tsv": f"My English to German corpus\n\n\t\nen\tde\n{TSV}",
    "joined.tsv": "en\tde\n" + TSV.replace("NA", "\ufeffEN\tde\nNA"),
    "plain.csv": CSV,
    "tabs.csv": delimited(TEXTS, "\t"),
    "roles.CSV": "source,target\n" + CSV.replace("nail, ", "nail,\r\n") + ",\n",
    "semicolons.csv": "sep=;\n" + delimited([["de", "en"], *SWAPPED], ";"),
    "title.csv": delimited([["Corpus", "version 2"], [], ["German", "English"], *SWAPPED]),
    "pair title.csv": delimited([["English", "German corpus"], ["German", "English"], *SWAPPED]),
    "margins.csv": delimited([["", *row, ""] for row in (["de", "en"], *SWAPPED)]),
    "pandas.csv": pd.DataFrame(SWAPPED, columns=["de", "en"]).to_csv(),
    "was.xlsx.csv": CSV,
    "plain.xlsx": workbook(TEXTS),
    "margins.XLSX": workbook([["Title"], [], *([None, *r] for r in (["de", "en"], *SWAPPED))]),
    "remark.xlsx": workbook([[*TEXTS[0], "check this"], *TEXTS[1:]]),
    "labels.csv": delimited([["target", "source", "source_lang"], *([*r, "en"] for r in SWAPPED)]),
    "remark.csv": "en,de,\n" + CSV.replace("null", "null,check this"),
    "number.xlsx": workbook([*TEXTS[:3], [42.0, "007"]]),
    "sheets.xlsx": workbook([["Notes"]], TEXTS, SWAPPED, hidden=[2]),
    "flat.jsonl": json_lines(FLAT),
    "nested.json": "\ufeff" + json_lines(NESTED).replace("\n", "\r\n\r\n"),
    "packed.jsonl.gz": gzip.compress(json_lines(NESTED).encode()),
    "flat.parquet": parquet(FLAT),
    "nested.parquet": parquet(NESTED),
    "map.parquet": parquet(
        NESTED, schema=pa.schema({"translation": pa.map_(pa.string(), pa.string())})
    ),
    "plain.tmx": tmx(),
    "trados.TMX": tmx(encoding="UTF-16").encode("utf-16"),
    "old.tmx.gz": gzip.compress(tmx().replace("xml:lang", "lang").encode()),
    "codes.tmx": tmx().replace("a dog", '<bpt i="1">&lt;i&gt;</bpt>a<ph>br</ph><hi>dog</hi>'),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_pairs(tmp_path, name):
    assert read(tmp_path, name, FORMS[name]) == TEXTS


@pytest.mark.parametrize("header", [None, True])
@pytest.mark.parametrize(
    "names",
    [
        "German,English",
        "de-DE,en-US",
        "deu_Latn,eng_Latn",
        "German sentence,English sentence",
        "Title (German),Title (English)",
        "text_de,text_en",
        "GermanText,EnglishText",
        "Deutsch,Englisch",
        "Target text,Source text",
        "Source (German),Target (English)",
        "Translation,English",
    ],
)
def test_columns_go_by_the_language_that_the_header_names(tmp_path, names, header):
    assert read(tmp_path, "a.csv", f"{names}\n{delimited(SWAPPED)}", header=header) == TEXTS


@pytest.mark.parametrize(
    ("content", "layout"),
    [
        ("x,y\n" + CSV, {"header": True}),
        ("My corpus\nx,y\n" + CSV, {"header": True}),
        ("German,Text\n" + delimited(SWAPPED), {"header": True}),
        ("A title\nx,y\n" + CSV, {"columns": {"source": "X", "target": 2}}),
        ("English,German\n" + CSV, {"columns": {"source": 1, "target": 2}}),
        ("pt-PT,pt_BR\n" + delimited(SWAPPED), {"source": "pt-BR", "target": "pt-PT"}),
        (
            delimited([["id", "English", "Indonesian"], *(["1", *t] for t in TEXTS)]),
            {"target": "id"},
        ),
        ("中文,English\n" + delimited(SWAPPED), {"target": "cmn"}),
    ],
)
def test_the_config_settles_what_the_header_does_not(tmp_path, content, layout):
    assert read(tmp_path, "a.csv", content, **layout) == TEXTS


def test_sentences_about_languages_and_quoted_sentences_are_text(tmp_path):
    rows = [["I speak German.", "Ich spreche kein Englisch."], ['"Stop"', '"Halt"'], ["a, b", "c"]]
    assert read(tmp_path, "a.tsv", "".join(f"{a}\t{b}\n" for a, b in rows)) == rows
    assert read(tmp_path, "a.tsv", 'a b\t"c\nd"\te f\n') == [["a b", '"c'], ['d"', "e f"]]
    assert read(tmp_path, "a.csv", "German,English\n", header=False) == [["German", "English"]]


def test_an_empty_further_reference_stays_empty(tmp_path):
    columns = {"source": 1, "target": 2, "references": [3]}
    found = read(tmp_path, "a.tsv", "a b\tx\ty\nc d\tz\t\n", columns=columns)
    assert found == [["a b", "x", "y"], ["c d", "z", ""]]


REGION = "42\t-1\t2\t30\t40\ta cat\tएक बिल्ली\n"
FAULTY = "7\t1\t2\t3\t29red sign\tलाल\tलाल\n" + REGION * 99 + "8\t1\t2\t\t20\twave\tलहर\n9\tx\n"


@pytest.mark.parametrize("header", ["", "image_id\tX\tY\tW\tH\tEnglish Text\tHindi Text\n"])
def test_hindi_visual_genomes_layout_needs_no_settings(tmp_path, header):
    (found,) = read_file(tmp_path, "a.txt", header + REGION, target="hi", pictures=True).rows
    assert found == (["a cat", "एक बिल्ली"], "42#xywh=-1,2,30,40")
    backwards = read(tmp_path, "a.txt", header + REGION, source="hi", target="en")
    assert backwards == [["एक बिल्ली", "a cat"]]
    assert read(tmp_path, "a.txt", REGION.replace("\n", "\t\n")) == [found.texts]


def test_a_few_malformed_rows_are_dropped_from_training_alone_and_all_listed(tmp_path):
    rows, (note,) = read_file(tmp_path, "a.txt", FAULTY, is_training=True)
    listed = r"line 1: a box .*29red sign.*line 101: a box.*line 102: 2 columns"
    assert len(rows) == 99
    assert re.match(f"(?s)Dropped 3 .*{listed}", note)
    with pytest.raises(InputError, match=f"(?s){listed}.*test set loses none"):
        read(tmp_path, "a.txt", FAULTY)
    with pytest.raises(InputError, match=r"(?s)line 2: .*3 of its 12 rows .* too many"):
        read(tmp_path, "a.txt", REGION + FAULTY.replace(REGION, "", 91), is_training=True)


def test_the_published_hindi_visual_genome_loses_four_rows(real_data):
    file = real_data / "hindi-visual-genome/hindi-visual-genome-train.txt"
    rows, (note,) = read_corpus_file(file, FileLayout(source="en", target="hi", is_training=True))
    assert len(rows) == 28_926
    assert re.findall(r"line (\d+)", note) == ["4437", "6329", "9369", "19169"]


def archive(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("word/document.xml", content)
    return packed.getvalue()


REFUSED = [
    ("a.tsv", "x\ty\na b\tc d\n", {}, "line 1 may be a header"),
    ("a.csv", "German sentence,Some text\n" + CSV, {}, "line 1 may be a header"),
    ("a.tsv", "My corpus\t\n" + TSV, {}, "line 1 may be a header or a title"),
    ("a.tsv", "My corpus\n" + TSV, {}, "line 1 may be a header or a title"),
    ("a.csv", "French,English\n" + CSV, {"header": True}, "Say which is en and which is de"),
    ("a.csv", "fr-FR,it\n" + CSV, {"header": True}, "Say which"),
    ("a.csv", "English,German,German 2\na,b,c\n", {"header": True}, "Say which"),
    ("a.csv", f"en,de\n{CSV}de,en\n", {}, "line 6: a second header"),
    ("a.tsv", TSV + "a\tb\tc\n", {}, "line 5: 3 columns, but the file has 2"),
    ("a.tsv", TSV.replace("\n", "\r"), {}, "old Mac line ends"),
    ("a.txt", TSV.encode("utf-16"), {}, "it is UTF-16"),
    ("a.csv", CSV.encode("cp1252"), {}, "line 1: not UTF-8"),
    ("a.tsv", CSV, {}, "two columns or more"),
    ("a.tsv", "", {}, "two columns or more"),
    ("a.csv", CSV + '"open,b\nc,d\n', {}, "line 5: .* Check its quotes"),
    ("a.csv", "a,b;c\n", {}, "commas or semicolons"),
    ("a.tsv", "a\tb\tc\n", {}, "has 3 columns. Say which"),
    ("a.tsv", TSV, {"columns": {"source": 1, "target": 3}}, "no column 3"),
    ("a.csv", "src,trg\n", {"columns": {"source": "scr", "target": 2}}, "mean 'src'"),
    ("a.tsv", TSV, {"pictures": True}, "name their column"),
    ("a.docx", archive("a"), {}, "it is a zip archive, or an Office document"),
    ("a.xliff", '<?xml version="1.0"?>\n\t<xliff/>', {}, "this is XML"),
    ("a.po", 'msgid "a"\nmsgstr "b"\n', {}, r"Save it as one of .*\.tmx"),
    ("a.txt", json_lines(FLAT), {}, "this is JSON"),
    ("a.json", json.dumps(FLAT, indent=1), {}, "not JSON Lines"),
    ("a.jsonl", json_lines(FLAT) + '{"en": "cut', {}, "line 5: not a JSON object"),
    ("a.jsonl", json_lines([{"en": "\ud800", "de": "a"}, *FLAT]), {}, "line 1: not a JSON"),
    ("a.jsonl", json_lines([{"en": "a", "de": ["b"]}]), {}, "line 1: .* other than text"),
    ("a.jsonl", json_lines([{"a": "a", "b": "b"}]), {}, r"2 columns \(a, b\). Say which"),
    ("a.parquet", parquet(FLAT)[:-9], {}, "no whole Parquet file"),
    ("a.xlsx", workbook(TEXTS, TEXTS), {}, "several sheets: 'S0', 'S1'"),
    ("a.xlsx", CSV, {}, "cannot be read as a workbook"),
    ("a.xlsx", archive(" " * 2**25), {}, "over 100 times its size"),
    ("a.tmx", tmx()[:-9], {}, "not well-formed TMX .*line 6"),
    ("a.tmx", tmx(codes=["fr", "en"]), {}, "Say which"),
]


@pytest.mark.parametrize(("name", "content", "layout", "message"), REFUSED, ids=range(len(REFUSED)))
def test_an_unclear_or_bad_file_is_refused(tmp_path, name, content, layout, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content, **layout)


CELLS = st.lists(st.text("ab\"',;=é", min_size=1), min_size=1, max_size=3).map(" ".join)


@given(st.lists(st.lists(CELLS, min_size=2, max_size=2), max_size=4), st.sampled_from(",;"))
def test_what_a_spreadsheet_writes_comes_back(tmp_path_factory, rows, delimiter):
    content = delimited([["en", "de"], *rows], delimiter)
    assert read(tmp_path_factory.getbasetemp(), "a.csv", content) == rows


@many
@given(
    EDITS, st.sampled_from(["title.csv", "excel.txt", "flat.jsonl", "flat.parquet", "plain.tmx"])
)
def test_a_damaged_file_gets_our_error_or_gives_pairs(tmp_path_factory, edits, name):
    content = FORMS[name] if isinstance(FORMS[name], bytes) else FORMS[name].encode()
    with suppress(InputError):
        found = read(tmp_path_factory.getbasetemp(), name, damaged(content, edits))
        assert all(len(texts) == 2 and "\n" not in "".join(texts) for texts in found)
