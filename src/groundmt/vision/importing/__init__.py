"""Features that were made elsewhere.

Start with `stages.py`, which stores what `bottom_up.py` and `arrays.py` read.
"""
