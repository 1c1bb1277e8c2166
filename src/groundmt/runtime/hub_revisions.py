"""The commits of hub models that a project keeps to, even when the machine's cache moves on."""

from collections.abc import Iterable
from pathlib import Path

PINNED: dict[str, str] = {}
"""For the job in this process, each model's commit by the model's name."""


def pin_line(model: str, revision: str) -> str:
    """What the note of a download says."""
    return f"{model} at {revision}"


def pin_revisions(notes: Iterable[str]) -> None:
    """Make this process load the commits that these notes of downloads name."""
    for note in notes:
        model, _, revision = Path(note).read_text("utf-8").strip().partition(" at ")
        if revision:
            PINNED[model] = revision
