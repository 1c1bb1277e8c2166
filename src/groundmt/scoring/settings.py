"""The settings of Meteor and of the significance tests."""

from groundmt.settings.base import Settings

SIGNIFICANT = 0.05
"""A p below this is called more than chance."""
PERMUTATIONS = 9999
"""The number of random permutations in the awareness test."""


class MeteorSettings(Settings):
    """Meteor, and the awareness test that rests on it."""

    data: str | None = None
    """Meteor's folder of function words, or one file of them; else spaCy's stop words."""
    jar: str | None = None
    """A Meteor 1.5 jar, to run in place of our own exact and stem matching. It needs Java."""
