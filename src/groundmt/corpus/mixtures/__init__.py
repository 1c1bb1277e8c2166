"""Training on other sets than the corpus's own, or in the other direction.

`mixture.py` names such a choice, `stage.py` gathers its pairs, and `weights.py` repeats them.
"""
