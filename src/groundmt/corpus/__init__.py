"""From a corpus's files to tokenised, paired and degraded sentences.

Start with `text/stage.py` and `pairs.py`, whose output every system trains on. `settings.py` and
`locations.py` say where the files are. `laying_out.py` prepares a corpus that comes in one piece,
with `formats/` and `splitting.py`. `pictures/` checks its pictures, `degradation/` masks its
source, `lines/` fits new text to it, and `demo/` generates one.
"""
