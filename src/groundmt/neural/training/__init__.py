"""Training a network.

Start with `loop.py`. `stage.py` feeds it from the artifacts, `optimizer.py` makes its updates, and
`curves.py` draws its progress. `length.py` guesses how many updates there will be.
"""
