import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest
from helpers import write

from groundmt.corpus import multi30k
from groundmt.runtime import InputError
from groundmt.storage.hub import fetch_model

NAME = "data/task1/image_splits/val.txt"


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """A folder that is served on loopback in place of the real repository."""
    folder = tmp_path / "upstream"
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(multi30k, "UPSTREAM", f"http://127.0.0.1:{server.server_port}")
        yield folder
        server.shutdown()


def test_a_file_with_the_right_checksum_is_kept(tmp_path, upstream, monkeypatch):
    write(upstream / NAME, "1.jpg\n")
    monkeypatch.setattr(
        multi30k, "checksums", lambda: {NAME: hashlib.sha256(b"1.jpg\n").hexdigest()}
    )
    multi30k.download_multi30k(tmp_path / "out/val.txt", NAME)
    assert (tmp_path / "out/val.txt").read_text() == "1.jpg\n"


@pytest.mark.parametrize("served", [NAME, "another"])
def test_a_wrong_or_absent_file_names_the_address_and_leaves_nothing(tmp_path, upstream, served):
    write(upstream / served, "tampered")
    with pytest.raises(InputError, match=rf"http://127.*{NAME}.*Put a copy at .*out/val\.txt"):
        multi30k.download_multi30k(tmp_path / "out/val.txt", NAME)
    assert not list((tmp_path / "out").iterdir())


def test_the_checksums_are_those_of_the_real_files(real_data):
    known = multi30k.checksums()
    assert NAME in known
    for name, checksum in known.items():
        assert hashlib.sha256((real_data / "multi30k" / name).read_bytes()).hexdigest() == checksum


def test_a_model_that_cannot_be_fetched_is_named_with_the_fix(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(
        InputError, match=r"(?s)huggingface\.co/some/model .* Copy it into a folder"
    ):
        fetch_model(tmp_path / "record", "some/model")
    assert not (tmp_path / "record").exists()
