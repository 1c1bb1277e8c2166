"""A trained system on disk: `model.json` beside files of plain data. Nothing in it is code."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from pydantic import Field
from safetensors import SafetensorError

from groundmt.errors import InputError
from groundmt.files import written_atomically
from groundmt.settings.base import Settings
from groundmt.settings.stages import Tokenizer

FORMAT = 1
_CARD = "model.json"


class ModelCard(Settings):
    """What `model.json` holds for every kind of system; each kind adds its own fields."""

    kind: str
    format: int = FORMAT
    source: str
    target: str
    tokenizer: Tokenizer
    checksums: dict[str, int] = Field(default_factory=dict)
    """The CRC-32 of each other file. Compiled code must never be handed a damaged table."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        card = cls.parse(_read_card(folder), folder / _CARD)
        with reading(folder):
            for name, checksum in card.checksums.items():
                if _checksum(folder / Path(name).name) != checksum:
                    raise ValueError(f"{name} has changed since it was written")
        return card

    @contextmanager
    def writing(self, folder: Path) -> Iterator[Path]:
        """Yield a new folder for the caller to fill, and then add this card."""
        with written_atomically(folder) as new:
            new.mkdir()
            yield new
            checksums = {file.name: _checksum(file) for file in sorted(new.iterdir())}
            card = self.model_copy(update={"checksums": checksums})
            (new / _CARD).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")


def kind_of(folder: Path) -> str:
    return str(_read_card(folder).get("kind"))


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Turn any failure to load the folder's files into one message."""
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise InputError(
            f"{folder} is not a whole model folder ({error}). Copy or train it again."
        ) from error


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(2**18):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _read_card(folder: Path) -> dict[str, Any]:
    with reading(folder):
        card = dict(json.loads((folder / _CARD).read_bytes()))
        if card["format"] > FORMAT:
            raise InputError(f"{folder} is of a newer format. Upgrade groundmt to read it.")
        return card
