"""The filler, which puts a word in the place of each mask, so that any translator can go on.

Start with `network.py`. `training.py` trains it on text, and then with pictures or without.
"""
