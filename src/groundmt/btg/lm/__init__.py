"""The n-gram language model.

Start with `kneser_ney.py`, which estimates it. `automaton.py` is the form that the decoder reads,
and `arpa.py` exchanges it with other tools.
"""
