"""Which results are still right, and what becomes of the others. Start with `ledger.py`.

`set_aside.py` keeps the costly ones that a job replaces, and `leftovers.py` finds what can go.
"""
