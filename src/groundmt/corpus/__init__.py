"""From a corpus's files to tokenised, paired and degraded sentences.

Start with `text/stage.py` and `pairs.py`, whose output every system trains on. `settings.py` and
`locations.py` say where the files are. `formats/` and `splitting.py` prepare a corpus that comes in
one piece, `pictures/` checks its pictures, `degradation/` masks its source, and `demo/` generates
one.
"""
