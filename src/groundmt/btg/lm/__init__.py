"""The n-gram language models.

Start with `kneser_ney.py`, which estimates one. `automaton.py` is the form that the decoder reads,
and `arpa.py` exchanges it with other tools. `class_model.py` estimates a second model of the same
form, over the classes that `clustering.py` finds, and `word_classes.py` gives those to the decoder.
"""
