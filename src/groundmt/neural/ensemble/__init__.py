"""Several networks that translate as one: `network.py` joins them, and `model.py` stores them."""
