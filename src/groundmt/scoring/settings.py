"""The settings of Meteor and of the awareness test."""

from groundmt.settings.base import Settings

PERMUTATIONS = 9999
"""Of the awareness test."""


class MeteorSettings(Settings):
    """Meteor, and the awareness test that rests on it."""

    data: str | None = None
    """Meteor's folder of function words, or one file of them; else spaCy's stop words."""
    jar: str | None = None
    """A Meteor 1.5 jar, to run in place of our own exact and stem matching. It needs Java."""
