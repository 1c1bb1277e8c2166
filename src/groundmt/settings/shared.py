"""Settings, and values of settings, that several packages read."""

from typing import Literal, get_args

from groundmt.settings.base import Settings

Tokenizer = Literal["pretokenized", "raw", "moses", "spacy"]
Device = Literal["auto", "cpu", "cuda"]
MissingPictures = Literal["error", "drop", "blank"]
Category = Literal[
    "people", "clothing", "bodyparts", "animals", "vehicles", "instruments", "scene",
    "other", "notvisual",
]  # fmt: skip
CATEGORIES: tuple[Category, ...] = get_args(Category)


class DegradationSettings(Settings):
    """Which source words become masks."""

    scope: Literal["last_word", "phrase"] = "last_word"
    """How much of each Entities phrase is masked."""
    categories: tuple[Category, ...] = CATEGORIES[:-2]
    """The categories of phrase to mask."""
    colors: tuple[str, ...] = (
        "white", "green", "yellow", "black", "blue", "orange", "red", "gray", "purple",
    )  # fmt: skip
    """Words that become the colour mask."""
    spacy_model: str | None = None
    """Name or folder of a spaCy pipeline, whose parts of speech help to mask unannotated text."""
