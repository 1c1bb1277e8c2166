"""From a line of text to tokens, and back.

Start with `processor.py`, which does both for one side of a corpus, and `stage.py`, which applies
it to a set. `languages.py` says what a language needs, `tokenizers.py` cuts lines, and `tokens.py`
says what a token is. Raw text has our own reversible tokeniser in `raw.py`, with `verbatim.py`,
`typography.py` and `casing.py`. `first_rules.py` is for the models of earlier releases.
"""
