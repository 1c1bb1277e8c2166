"""A stored model in another corpus than its own."""

import shutil
from pathlib import Path

import pytest
from helpers import pairs_of, write

import groundmt
from groundmt.evaluation.runs import translate_split
from groundmt.storage.files import read_lines
from groundmt.storage.schemas.pictures import OBJECTS
from groundmt.storage.schemas.text import PAIRS
from groundmt.systems.importing import import_model
from groundmt.vision.extractor import Extractor

STORED = Path(__file__).parents[1] / "stored"


def pairs(folder, sources=("a",), tokenizer="pretokenized", target="de"):
    rows = pairs_of(sources, sources, "test")
    PAIRS.write(folder / "pairs", rows, source="en", target=target, tokenizer=tokenizer)
    return folder / "pairs"


@pytest.mark.parametrize(
    ("name", "corpus", "message"),
    [
        ("ovc-1", {"target": "fr"}, "translates en-de, not en-fr"),
        ("ovc-1", {"tokenizer": "raw"}, "pretokenized and the corpus has raw"),
        ("joined-3-raw", {}, "raw and the corpus has pretokenized"),
        ("absent", {}, "is not a whole model folder"),
    ],
)
def test_one_that_does_not_fit_is_refused(tmp_path, name, corpus, message):
    with pytest.raises(groundmt.InputError, match=message):
        import_model(STORED / name, pairs(tmp_path, **corpus), tmp_path / "model", False)
    assert not (tmp_path / "model").exists()


def test_one_that_the_plan_could_not_read_is_refused(tmp_path):
    with pytest.raises(groundmt.InputError, match="was not there when the run was planned"):
        import_model(STORED / "ovc-1", pairs(tmp_path), tmp_path / "model", False, kind="")


def test_its_code_needs_trust_and_its_objects_must_be_the_corpuss(tmp_path):
    given = shutil.copytree(STORED / "joined-3", tmp_path / "given")
    arguments = given, pairs(tmp_path), tmp_path / "model"
    write(given / "ovc/fusion.py", "")
    (given / "ovc").symlink_to((given / "ovc").rename(tmp_path / "elsewhere"))
    with pytest.raises(groundmt.InputError, match="trust_code: true"):
        import_model(*arguments, False)
    assert not (tmp_path / "model").exists()
    OBJECTS.write(tmp_path / "objects", [], extractor=Extractor(name="other", objects=20))
    with pytest.raises(groundmt.InputError, match="made with another name"):
        import_model(*arguments, True, [tmp_path / "objects"])
    import_model(*arguments, True, [STORED / "joined-3.parquet"])
    assert (tmp_path / "model/btg/words.json").exists()


def test_a_model_of_raw_text_reads_the_raw_source_and_is_scored_on_moses_tokens(tmp_path):
    from sacremoses import MosesTokenizer

    sources, raw = zip(
        *(line.split("\t") for line in read_lines(STORED / "joined-3-raw.tsv")), strict=True
    )
    given = pairs(tmp_path, ["unread"] * len(sources), "moses")
    files = STORED / "joined-3-raw", given, tmp_path / "outputs", tmp_path / "text"
    translate_split(
        *files, "test", False, {}, raw_source=write(tmp_path / "en", "\n".join(sources))
    )
    expected = [MosesTokenizer("de").tokenize(line.lower(), return_str=True) for line in raw]
    assert read_lines(tmp_path / "text") == expected != list(raw)
