"""The artifacts that a report is made of."""

from pathlib import Path

from groundmt.btg.settings import GrammarSettings
from groundmt.settings.base import Settings
from groundmt.storage.paths import files_in


class ShownSystem(Settings):
    """A system in the example browser."""

    name: str
    degraded: bool
    sees_pictures: bool
    outputs: Path
    attention: Path | None
    btg: Path | None
    """The system's model folder, if it is phrase-based and so has derivations."""
    search: dict[str, object]


class ReportContents(Settings):
    """What the report shows, and where each part of it is stored."""

    title: str
    generated: bool
    tables: list[Path]
    curves: dict[str, list[Path]]
    """Each system's learning curves, with a file for each seed."""
    grammars: dict[str, GrammarSettings]
    """The grammars of the systems whose swapping windows are plotted."""

    split: str
    examples: int
    systems: list[ShownSystem]
    pairs: Path
    degraded: Path | None
    manifest: Path | None
    picture_folders: list[str]
    relevance: Path | None
    mentions: Path | None = None
    """The Entities annotations, which are the truth that d estimates."""
    word_tables: list[Path]
    """What q needs: the vectors of both languages, and the target's frequencies."""

    def files(self) -> list[str]:
        """The paths of all these artifacts, as the rule's input."""
        return files_in(self.model_dump(), Path)
