"""A corpus generated from a seed, in which masked words can be read only from the picture.

Start with `generate.py`, which writes what `scenes.py` draws and `captions.py` describes.
"""
