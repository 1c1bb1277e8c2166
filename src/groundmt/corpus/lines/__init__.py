"""Handles raw lines before and after translation, for every kind of system.

`habits.py` and `stand_ins.py` learn from the training pairs. `sentences.py` splits a line into
sentences in ordinary case. `protection.py` and `restoring.py` carry addresses, markup and the like
through unchanged. `systems/whole_lines.py` wraps a system in these steps.
"""
