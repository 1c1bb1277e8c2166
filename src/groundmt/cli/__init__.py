"""The commands. Start with `commands.py`.

`project.py` has those that work on a user's folder, and `terminal/` is the display of a run.
"""
