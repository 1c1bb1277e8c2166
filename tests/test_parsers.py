"""For every parser: valid input survives a round trip, and damaged input gets our own error.

Anything else that a parser raises fails the test.
"""

import io
import zipfile
from base64 import b64encode
from contextlib import suppress

import numpy as np
import pytest
import yaml
from helpers import PROJECT, write, write_ngrams
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from groundmt.alignment.pharaoh import format_links, parse_links
from groundmt.artifacts import NGRAMS
from groundmt.btg.arpa import export_arpa, import_arpa, read_arpa
from groundmt.btg.language_model import LanguageModel
from groundmt.corpus.delimited import Layout, read_delimited
from groundmt.corpus.encoding import Vocabulary
from groundmt.corpus.entities import Entities, open_entities, parse_boxes, parse_caption
from groundmt.corpus.tokens import escape
from groundmt.errors import InputError
from groundmt.settings.config import Config
from groundmt.vision.bottom_up import BottomUpReader
from groundmt.vision.extractor import Extractor

SPLINTERS = [
    *(bytes([byte]) for byte in b'\n\t 0-.e[]<>/="\xff\0,'),
    b"",
    b"nan",
    b"1e99",
    b"9" * 30,
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 4), st.sampled_from(SPLINTERS)),
    min_size=1,
    max_size=3,
)
WORDS = st.lists(st.text("aé<|.&", min_size=1, max_size=3), min_size=1, max_size=4)
many = settings(max_examples=200)


def damaged(content, edits):
    for place, removed, inserted in edits:
        start = int(place * len(content))
        content = content[:start] + inserted + content[start + removed :]
    return content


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


@settings(max_examples=25)
@given(st.lists(WORDS, min_size=1, max_size=4), st.integers(2, 4))
def test_an_arpa_file_survives(folder, sentences, order):
    write_ngrams(folder / "ngrams", [list(map(escape, words)) for words in sentences], order)
    export_arpa(folder / "ngrams", folder / "arpa")
    import_arpa(folder / "arpa", folder / "again")
    assert NGRAMS.read(folder / "again") == NGRAMS.read(folder / "ngrams")


@pytest.fixture(scope="module")
def arpa(folder):
    write_ngrams(folder / "whole", [["a", "b"], ["b", "b", "c"]], 3)
    export_arpa(folder / "whole", folder / "whole.arpa")
    return (folder / "whole.arpa").read_bytes()


@many
@given(EDITS)
def test_a_damaged_arpa_file_is_refused_or_safe_for_compiled_code(folder, arpa, edits):
    with suppress(InputError):
        NGRAMS.write(folder / "ngrams", read_arpa(write(folder / "arpa", damaged(arpa, edits))))
        model = LanguageModel.read(folder / "ngrams", Vocabulary())
        assert np.isfinite([*model.edges["value"], *model.contexts["backoff"]]).all()
        assert np.count_nonzero(model.edges["key"] >> 32 == 1) == model.known_words


@many
@given(EDITS)
def test_damaged_links(edits):
    line = damaged(format_links([(0, 1), (2, 2), (3, 0)]).encode(), edits).decode("latin-1")
    with suppress(InputError):
        assert all(0 <= i < 4 and 0 <= j < 3 for i, j in parse_links(line, 4, 3, "here"))


def bottom_up_line(features):
    boxes = np.tile(np.array([0, 0, 4, 8], "<f4"), len(features))
    return b"\t".join([b"7\t8\t8\t%d" % len(features), b64encode(boxes), b64encode(features)])


def read_bottom_up(folder, content):
    reader = BottomUpReader(Extractor(name="bottom_up", objects=20), None, None)
    return list(reader.read(write(folder / "f.tsv", content), {"7": "7.jpg"}))


@given(arrays("<f4", st.tuples(st.integers(1, 4), st.integers(1, 4))))
def test_bottom_up_features_survive(folder, features):
    (row,) = read_bottom_up(folder, bottom_up_line(features))
    np.testing.assert_array_equal(row.features, features.ravel())
    assert row.boxes == [[0, 0, 0.5, 1]] * len(features)


@many
@given(EDITS)
def test_damaged_bottom_up_features(folder, edits):
    with suppress(InputError):
        for row in read_bottom_up(folder, damaged(bottom_up_line(np.ones((2, 3), "<f4")), edits)):
            assert len(row.features) >= len(row.boxes) == len(row.labels) > 0
            assert all(0 <= edge <= 1 for box in row.boxes for edge in box)


@many
@given(EDITS, st.sampled_from(["a.csv", "a.tsv"]))
def test_a_damaged_corpus_file(folder, edits, name):
    content = b'1,2,3,4,5,"a b",c d\n6,7,8,9,10,e f,g\n'.replace(
        b",", b"\t" if "tsv" in name else b","
    )
    with suppress(InputError):
        found = read_delimited(
            write(folder / name, damaged(content, edits)), Layout(source="a", target="b")
        )
        assert all(len(texts) == 2 and "\n" not in "".join(texts) for texts, _ in found)


SHIPPED = yaml.safe_load((PROJECT / "config.yaml").read_bytes())
SMALL = {
    "corpus": "mine",
    "corpora": {"mine": {**SHIPPED["corpora"]["demo"], "report": {}, "tables": {"compare": {}}}},
    "systems": {
        name: SHIPPED["systems"][name] for name in ("btg", "ovc", "ovc_t", "joined", "joined_t")
    },
}
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 3)
    | st.floats()
    | st.sampled_from(["", "ovc", "("]),
    lambda values: (
        st.lists(values, max_size=2) | st.dictionaries(st.sampled_from([1, "a"]), values)
    ),
    max_leaves=3,
)


@given(st.integers(1, 99), st.floats(1e-6, 1), st.sampled_from(["no", "on", "zh-TW"]))
def test_a_config_survives_yaml(beam, rate, language):
    given = {"search": {"beam": beam}, "training": {"learning_rate": rate}, "targets": [language]}
    written = yaml.dump(Config.parse(SMALL | given).model_dump(mode="json", exclude_unset=True))
    corpus = Config.parse(yaml.safe_load(written)).resolved_corpus()
    assert (corpus.search.beam, corpus.training.learning_rate) == (beam, rate)
    assert corpus.targets == (language,)


def replaced(tree, data):
    if not (isinstance(tree, dict) and tree) or data.draw(st.integers(0, 5)) == 5:
        return data.draw(VALUES)
    key = data.draw(st.sampled_from(list(tree)))
    return {**tree, key: replaced(tree[key], data)}


@many
@given(st.data())
def test_a_damaged_config(data):
    with suppress(InputError):
        config = Config.parse(replaced(SMALL, data))
        assert all(config.resolved_system(name).kind for name in config.systems)
