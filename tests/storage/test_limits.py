"""Input past a limit, and input that tries to do harm. `benchmarks/limits.py` has the timings."""

import gzip
import zipfile

import pytest
from helpers import write

from groundmt.corpus.degradation.entities import open_entities
from groundmt.runtime import InputError
from groundmt.storage.files import MAX_LINE_BYTES, read_lines


def test_a_file_with_no_line_ends(tmp_path):
    with pytest.raises(InputError, match="line 2: over the limit of 16 MB"):
        read_lines(write(tmp_path / "text", b"a\n" + b"a\r" * MAX_LINE_BYTES))


def test_a_file_that_unpacks_too_far(tmp_path):
    assert len(read_lines(write(tmp_path / "small.gz", gzip.compress(b"a\n" * 10**5)))) == 10**5
    with pytest.raises(InputError, match="over 100 times its size"):
        read_lines(write(tmp_path / "bomb.gz", gzip.compress(b"\n" * 2**20) * 64))


def test_an_archive_is_read_in_place_and_within_a_limit(tmp_path):
    file = write(tmp_path / "inner/annotations.zip", b"")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Sentences/1.txt", "a dog")
        archive.writestr("Sentences/2.txt", "a " * 2**20)
        archive.writestr("../Sentences/3.txt", "outside")
    with open_entities(file) as entities:
        assert entities.captions("1.jpg")[0].words == ["a", "dog"]
        assert entities.captions("../3.jpg") == []
        with pytest.raises(InputError, match="limit of 1 MB"):
            entities.captions("2.jpg")
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [file]
