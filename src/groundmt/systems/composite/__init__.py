"""The kinds of system that are made of other systems. Their folders hold those of their parts."""
