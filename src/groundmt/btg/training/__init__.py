"""From word links to the phrase table and the reordering model.

Start with `blocks.py`, which says what a phrase pair is. `extraction.py` finds the pairs and the
reordering examples, `phrases.py` and `reordering.py` turn them into models, and `packing.py` stores
those for the decoder.
"""
