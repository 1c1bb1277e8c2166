"""The filler, which replaces each mask with a word, so that any system can translate the result.

Start with `network.py`. `training.py` trains it on text, and then with pictures or without.
"""
