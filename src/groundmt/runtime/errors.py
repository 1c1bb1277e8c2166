"""The one error that users are meant to see."""

from collections.abc import Iterable
from typing import Self


class InputError(Exception):
    """Something the user can fix. Commands print the message alone, with no traceback."""

    @classmethod
    def of_absent_files(cls, files: Iterable[str]) -> Self:
        """The error for files that the config names, and that are not there."""
        heading = "These files are not there. Check `data` and the config's paths."
        return cls("\n  ".join([heading, *dict.fromkeys(files)]))
