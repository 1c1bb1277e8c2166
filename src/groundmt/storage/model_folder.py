"""A trained system on disk: `model.json` beside files of plain data.

The only code in one is a user's own fusion layer, which runs only when asked for.
"""

import json
import os
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field
from safetensors import SafetensorError

from groundmt.runtime import InputError
from groundmt.settings.base import Settings
from groundmt.settings.shared import DegradationSettings, Tokenizer
from groundmt.storage.files import written_atomically
from groundmt.storage.migrate import upgraded_card
from groundmt.storage.provenance import Provenance

FORMAT = 4
"""`migrate.py` says what the earlier formats lack."""
TEXT_RULES = 2
"""The version of the rules by which new corpora are tokenised and cased."""
CARD_FILE = "model.json"
LEXICON_FILE, FUSION_FILE = "tags.parquet", "fusion.py"
LEARNED_FILE = "learned.safetensors"

Copies = Mapping[str, Path | bytes | None]
"""Further files for a folder, or their content, by the names that they get in it."""


class Casing(Settings):
    """What truecasing has learned of one language's raw text."""

    lower: str
    """The frequent words that usually have no capital, with spaces between them."""
    upper: str = ""
    """The frequent words that usually start with a capital."""
    capitalized: bool
    """Whether most sentences start with a capital."""


class StandIn(Settings):
    """A word that a network has learned well, to give it in place of one that it has not."""

    word: str
    spellings: Annotated[list[str], Field(min_length=1)]
    """How it is translated, the more usual way first."""
    rivals: list[str]
    """The source words that are translated so too, in lower case."""


class SourceHabits(Settings):
    """What raw training pairs show of their source. Lists of tokens have spaces between them."""

    characters: str
    scripts: tuple[str, ...]
    """The scripts of the language's own letters."""
    abbreviations: str
    """The words whose full stop ends no sentence."""
    one_sentence_a_line: bool
    copied: str
    """The addresses, numbers and the like that the translations have often copied."""
    localized: str
    """The numbers and codes that they have often written in another way."""
    stand_ins: list[StandIn]


class Languages(Settings):
    """What a model takes over from its training pairs."""

    source: str
    target: str
    tokenizer: Tokenizer
    casing: dict[str, Casing] = Field(default_factory=dict)
    """The casing of the source and of the target, if they are raw text."""
    text_rules: Annotated[int, Field(ge=1, le=TEXT_RULES)] = TEXT_RULES
    """A model goes on reading text as it did when it was trained."""
    habits: SourceHabits | None = None

    def can_share_tokens_with(self, other: "Languages") -> bool:
        """Whether the tokens of both or of neither are from raw text, with its joiners and case."""
        return (self.tokenizer == "raw") == (other.tokenizer == "raw")


class ModelCard(Languages):
    """What `model.json` holds for every kind of system; each kind adds its own fields."""

    kind: str
    format: int = FORMAT
    degradation: DegradationSettings | None = None
    """How its source was degraded, if it was. The folder then holds the masker's lexicon."""
    provenance: Provenance | None = None
    checksums: dict[str, int] = Field(default_factory=dict)
    """The CRC-32 of each other file. Compiled code must never be handed a damaged table."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read a folder's card, and check its other files against their checksums."""
        card = cls.parse(read_card(folder), folder / CARD_FILE)
        card.check_files(folder)
        return card

    def check_files(self, folder: Path) -> None:
        """Refuse a folder whose files are not those that this card was written with."""
        with reading(folder):
            for name, checksum in self.checksums.items():
                if _checksum(folder / Path(name).name) != checksum:
                    raise ValueError(f"{name} has changed since it was written")

    @contextmanager
    def writing(self, folder: Path, copies: Copies | None = None) -> Iterator[Path]:
        """Yield a new folder for the caller to fill, and then add this card."""
        with written_atomically(folder) as new:
            new.mkdir()
            for name, file in (copies or {}).items():
                if file:
                    (new / name).parent.mkdir(parents=True, exist_ok=True)
                    (new / name).write_bytes(file if isinstance(file, bytes) else file.read_bytes())
            yield new
            checksums = {f.name: _checksum(f) for f in sorted(new.iterdir()) if f.is_file()}
            card = self.model_copy(update={"checksums": checksums, "format": FORMAT})
            (new / CARD_FILE).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")


def share(file: Path | str, place: Path | str) -> None:
    """Give a file a second place, by a hard link if possible. Many models hold the same tables."""
    try:
        os.link(file, place)
    except OSError:
        shutil.copyfile(file, place)


def untrusted(code: str) -> InputError:
    """The error for a model folder that would run code without the user's leave."""
    return InputError(
        f"This would run {code}, which the model folder chose. If you trust it, pass "
        "--trust-code (in Python, trust_code=True)."
    )


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Turn any failure to load the folder's files into one message."""
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
        raise InputError(
            f"{folder} is not a whole model folder ({error}). Copy or train it again."
        ) from error


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(2**18):
            checksum = zlib.crc32(block, checksum)
    return checksum


def read_card(folder: Path) -> dict[str, Any]:
    """A folder's `model.json` as plain data, in today's form. A newer format is refused."""
    with reading(folder):
        card = dict(json.loads((folder / CARD_FILE).read_bytes()))
        if card["format"] > FORMAT:
            raise InputError(f"{folder} is of a newer format. Upgrade groundmt to read it.")
        return upgraded_card(card)


def part_folders(folder: Path) -> list[Path]:
    """The model folders that lie directly in this one."""
    cards = folder.glob(f"*/{CARD_FILE}")
    return sorted(card.parent for card in cards if not card.parent.is_symlink())


def read_cards(folder: Path) -> list[dict[str, Any]]:
    """The cards of a folder and of its parts at any depth, its own first."""
    parts = sorted(file.parent for file in folder.glob(f"*/**/{CARD_FILE}"))
    return [read_card(each) for each in (folder, *parts)]
