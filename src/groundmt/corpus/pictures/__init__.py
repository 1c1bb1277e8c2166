"""A corpus's pictures.

Start with `manifest.py`, the stage that checks them all. `folders.py` finds the file for a name,
and `files.py` opens it.
"""
