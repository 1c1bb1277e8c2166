"""The settings of the filler."""

from typing import Annotated

from pydantic import Field, PositiveFloat

from groundmt.settings.base import Count, Settings, Share

Prompt = Annotated[str, Field(pattern=r"\{\}")]


class FillerShape(Settings):
    """The size of a filler's network."""

    words: Count = 800
    """The filler chooses among this many of the words that are masked most often."""
    embedding: Count = 128
    """Width of the word embeddings."""
    hidden: Count = 192
    """Width of each direction of its LSTM."""
    dropout: Share = 0.1
    """Dropout on its embeddings and states."""


class TextSchedule(Settings):
    """A filler's first phase, on the text of all captions. The twin of the same seed shares it."""

    epochs: Count = 5
    """Passes over the captions."""
    learning_rate: PositiveFloat = 6e-3
    """The peak rate. It falls evenly to zero."""
    batch_tokens: Count = 2000
    """The most words in a batch."""


class PictureSchedule(TextSchedule):
    """A filler's second phase, on the captions with a picture. Text-only fillers have it too."""

    epochs: Count = 2
    """Passes over those captions."""
    learning_rate: PositiveFloat = 1e-3
    """The peak rate. It falls evenly to zero."""
    batch_tokens: Count = 1000
    """The most words in a batch."""


class FillerSettings(Settings):
    """The [filler](filling.md), which all of a corpus's filled systems share."""

    further_captions: bool = True
    """Also train on a picture's other Entities captions, if Entities has its training sentence."""
    prompts: Annotated[tuple[Prompt, ...], Field(min_length=1)] = (
        "a photo of a {}",
        "someone wearing {}",
    )
    """The phrases in which a word, in the place of `{}`, is compared with the picture."""
    shape: FillerShape = FillerShape()
    on_text: TextSchedule = TextSchedule()
    on_pictures: PictureSchedule = PictureSchedule()
