"""Which results are still right. Start with `ledger.py`."""
