"""From a line of text to tokens, and back.

Start with `processor.py`, which does both for one side of a corpus. `tokens.py` has the tokenisers,
`raw.py` our own reversible one, and `stage.py` applies them to a corpus.
"""
