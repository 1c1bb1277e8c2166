"""A corpus generated from a seed, in which masked words can be read only from the picture."""
