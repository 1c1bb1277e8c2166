"""A choice of sets to train on."""

from typing import NamedTuple
from urllib.parse import quote

BACKWARDS = "~backwards"
"""Ends the name of a mixture, or of a system, whose languages are swapped."""


class Mixture(NamedTuple):
    """Some sets with their weights. In paths it stands where one set would."""

    sets: tuple[str, ...]
    weights: tuple[float, ...]
    backwards: bool = False

    @property
    def name(self) -> str:
        """Such as "mixed/train+back@0.5". No set's own name has a slash."""
        parts = (
            quote(name).replace("~", "%7E") + ("" if weight == 1 else f"@{weight}")
            for name, weight in zip(self.sets, self.weights, strict=True)
        )
        return f"mixed/{'+'.join(parts)}{BACKWARDS if self.backwards else ''}"

    def __str__(self) -> str:
        both = zip(self.sets, self.weights, strict=True)
        return " and ".join(name if w == 1 else f"{name} (weight {w:g})" for name, w in both)
