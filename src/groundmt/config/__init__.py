"""The whole config. Start with `schema.py`, which has its parts, and `layers.py`, which joins them.

`files.py` reads it, and `sweeps.py` turns a sweep into systems. `buildable.py` refuses a system
that cannot be built, and `mistakes.py` finds the settings that have no effect.
"""
