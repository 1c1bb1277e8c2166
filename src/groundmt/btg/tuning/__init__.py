"""Fits the features' weights to BLEU on val.

Start with `stage.py`, the loop of decoding and optimising. `mert.py` is the optimiser, and
`bleu.py` the score that it climbs.
"""
