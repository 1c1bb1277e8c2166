"""Entities and corpus files: valid ones survive a round trip, and damaged ones get our error."""

import io
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from damage import EDITS, WORDS, damaged, many
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

from groundmt.corpus.degradation.entities import Entities, open_entities, parse_boxes, parse_caption
from groundmt.corpus.formats.header import FileLayout
from groundmt.corpus.formats.reading import read_corpus_file
from groundmt.runtime import InputError


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("parsers")


@given(st.lists(st.tuples(WORDS, st.sampled_from([None, "people", "scene"]))))
def test_a_caption_survives(parts):
    line = " ".join(
        f"[/EN#{n}/{category} {' '.join(words)}]" if category else " ".join(words)
        for n, (words, category) in enumerate(parts)
    )
    words, phrases = parse_caption(line)
    assert words == [word for part, _ in parts for word in part]
    assert [(words[p.start : p.end], p.category) for p in phrases] == [p for p in parts if p[1]]


def annotation(left, top, right, bottom):
    edges = f"<xmin>{left}</xmin><ymin>{top}</ymin><xmax>{right}</xmax><ymax>{bottom}</ymax>"
    size = "<size><width>64</width><height>32</height></size>"
    return f"<a>{size}<object><name>1</name><bndbox>{edges}</bndbox></object></a>".encode()


@given(st.tuples(*[st.integers(1, 32)] * 4))
def test_a_box_survives(edges):
    ((entities, box),) = parse_boxes(annotation(*edges))
    assert (entities, tuple(np.multiply(box, [64, 32] * 2) + np.array([1, 1, 0, 0]))) == (
        ["1"],
        edges,
    )


CAPTION = b"[/EN#1/people A man] and [/EN#2/animals/other a dog] .\n"


@many
@given(EDITS)
def test_damaged_entities(folder, edits):
    write(folder / "Sentences/1.txt", damaged(CAPTION, edits))
    write(folder / "Annotations/1.xml", damaged(annotation(1, 2, 30, 20), edits))
    with suppress(InputError):
        for words, phrases in Entities(folder).captions("1.jpg"):
            assert all(0 <= phrase.start < phrase.end <= len(words) for phrase in phrases)
    with suppress(InputError):
        assert all(0 <= edge <= 1 for _, box in Entities(folder).boxes("1.jpg") for edge in box)


@many
@given(EDITS)
def test_a_damaged_entities_archive(folder, edits):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("Sentences/1.txt"), CAPTION, zipfile.ZIP_DEFLATED)
    file = write(folder / "a.zip", damaged(content.getvalue(), edits))
    with suppress(InputError), open_entities(file) as entities:
        assert entities.captions("1.jpg")[:1] in ([], [parse_caption(CAPTION.decode())])


@many
@given(EDITS, st.sampled_from(["a.csv", "a.tsv"]))
def test_a_damaged_corpus_file(folder, edits, name):
    content = b'1,2,3,4,5,"a b",c d\n6,7,8,9,10,e f,g\n'.replace(
        b",", b"\t" if "tsv" in name else b","
    )
    with suppress(InputError):
        found = read_corpus_file(
            write(folder / name, damaged(content, edits)), FileLayout(source="a", target="b")
        )
        assert all(len(texts) == 2 and "\n" not in "".join(texts) for texts, _ in found.rows)
