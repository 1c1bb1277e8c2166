import os

from helpers import write

from groundmt.pipeline.freshness import digests
from groundmt.pipeline.freshness.digests import Digests


def test_an_edit_that_keeps_size_and_time_is_noticed_and_a_new_time_alone_is_not(tmp_path):
    file, known = write(tmp_path / "file", "one"), Digests(tmp_path / "cache")
    os.utime(file, (1, 1))
    first = known.of([str(file)])
    os.utime(write(file, "two"), (1, 1))
    assert known.of([str(file)]) != first
    write(file, "one")
    assert known.of([str(file)]) == first


def test_an_unchanged_file_is_not_read_again_in_the_next_run(tmp_path, monkeypatch):
    files, known = [str(write(tmp_path / "file", "one"))], Digests(tmp_path / "cache")
    first = known.of(files, are_ours=True)
    known.save()
    monkeypatch.setattr(digests, "digest_of_file", lambda _: "read again")
    assert Digests(tmp_path / "cache").of(files) == first
    assert Digests(write(tmp_path / "cache", "{damaged")).of(files) != first
