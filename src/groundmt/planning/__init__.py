"""Test-set runs and the tables made from them."""
