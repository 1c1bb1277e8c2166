"""What jobs will cost, before they run: `durations.py` here, and `resources.py` on a cluster."""
