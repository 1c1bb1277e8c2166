from dataclasses import replace

import pyarrow.parquet as pq
import pytest
from helpers import write

from groundmt.neural.settings import SearchSettings
from groundmt.runtime import InputError
from groundmt.storage.artifact import last_column_by_id
from groundmt.storage.checkpoints import fingerprint
from groundmt.storage.files import write_lines
from groundmt.storage.model_folder import FORMAT, ModelCard
from groundmt.storage.schemas.grounding import FREQUENCIES, Frequency
from groundmt.storage.schemas.phrase_based import LINKS
from groundmt.storage.schemas.text import PAIRS, Pair

ROWS = [Frequency(word, count) for count, word in enumerate(["NA", "null", "", "é"])]


def test_an_artifact_keeps_its_rows_and_the_settings_that_made_it(tmp_path):
    FREQUENCIES.write(tmp_path / "file", ROWS, settings=SearchSettings(beam=3))
    assert FREQUENCIES.read(tmp_path / "file") == ROWS
    about = FREQUENCIES.about(tmp_path / "file")
    assert (about["kind"], about["format"], about["settings"]["beam"]) == ("frequencies", 1, 3)


@pytest.mark.parametrize(
    "sources", [[], [[]], [["a", "", "é"], [], ["é", None, "a"]], [["a"], None]]
)
def test_lists_of_words_come_back_as_they_were_written(tmp_path, sources):
    rows = [Pair("train:1", "train", None, words, ["b"], []) for words in sources]
    PAIRS.write(tmp_path / "file", rows)
    assert PAIRS.read(tmp_path / "file") == rows
    assert PAIRS.rows(PAIRS.table(tmp_path / "file")[1:]) == rows[1:]


def test_labels_of_any_kind_are_read_unless_foreign_or_newer(tmp_path):
    path = tmp_path / "file"
    FREQUENCIES.write(path, ROWS)
    assert last_column_by_id(path) == dict(ROWS)
    pq.write_table(FREQUENCIES.table(path).replace_schema_metadata(), path)
    with pytest.raises(InputError, match="not a groundmt file"):
        last_column_by_id(path)
    replace(FREQUENCIES, format=2).write(path, ROWS)
    with pytest.raises(InputError, match="newer format"):
        last_column_by_id(path)


def test_a_foreign_newer_or_damaged_artifact_is_refused(tmp_path):
    path = tmp_path / "file"
    replace(FREQUENCIES, format=2).write(path, ROWS)
    with pytest.raises(InputError, match="newer format"):
        FREQUENCIES.read(path)
    FREQUENCIES.write(path, ROWS)
    with pytest.raises(InputError, match="not a groundmt 'links' file"):
        LINKS.read(path)
    whole = path.read_bytes()
    for damaged in (whole[:-9], whole.replace(b"null", b"nail", 1)):
        with pytest.raises(InputError, match="damaged"):
            FREQUENCIES.read(write(path, damaged))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = write(tmp_path / "file", "old\n")
    with pytest.raises(ZeroDivisionError):
        write_lines(path, (str(1 / number) for number in (1, 0)))
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old\n"


def test_a_newer_or_damaged_model_folder_is_refused(tmp_path):
    card = ModelCard(kind="btg", source="en", target="de", tokenizer="moses")
    with card.writing(tmp_path / "model") as new:
        write(new / "tables", "whole")
    assert ModelCard.read(tmp_path / "model").target == "de"
    write(tmp_path / "model/tables", "whale")
    with pytest.raises(InputError, match="tables has changed"):
        ModelCard.read(tmp_path / "model")
    newer = f'{{"format": {FORMAT + 1}}}'
    for content, message in [(newer, "newer format"), ("{", "not a whole model folder")]:
        write(tmp_path / "model/model.json", content)
        with pytest.raises(InputError, match=message):
            ModelCard.read(tmp_path / "model")


def test_a_fingerprint_follows_content_and_settings_but_not_names(tmp_path):
    one, same, other = (write(tmp_path / name, name[0]) for name in ("a1", "a2", "b"))
    assert fingerprint([one], "x") == fingerprint([same], "x")
    assert len({fingerprint([one], "x"), fingerprint([other], "x"), fingerprint([one], "y")}) == 3
