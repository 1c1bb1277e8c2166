"""The settings of word similarity."""

from typing import Annotated, Literal

from pydantic import Field

from groundmt.settings.base import Settings


class GroundingSettings(Settings):
    """Which objects are relevant to a sentence (Eq. 7, 8)."""

    embedding_model: str = "google-bert/bert-base-multilingual-cased"
    """Hub name or folder of the model that embeds words and labels."""
    gamma: Literal["auto"] | Annotated[float, Field(ge=-1, le=1)] = "auto"
    """The similarity above which an object is relevant; `auto` picks it on training data."""
