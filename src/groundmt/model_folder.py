"""A trained system on disk: `model.json` beside files of plain data. Nothing in it is code."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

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

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.parse(_read_card(folder), folder / _CARD)

    @contextmanager
    def writing(self, folder: Path) -> Iterator[Path]:
        """Yield a new folder that holds this card, for the caller to fill."""
        with written_atomically(folder) as new:
            new.mkdir()
            (new / _CARD).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")
            yield new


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


def _read_card(folder: Path) -> dict[str, Any]:
    with reading(folder):
        card = dict(json.loads((folder / _CARD).read_bytes()))
        if card["format"] > FORMAT:
            raise InputError(f"{folder} is of a newer format. Upgrade groundmt to read it.")
        return card
