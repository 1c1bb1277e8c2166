"""The one error that users are meant to see."""


class InputError(Exception):
    """Something the user can fix. Commands print the message alone, with no traceback."""
