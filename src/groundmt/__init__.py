"""Object-grounded neural translation and BTG phrase-based translation."""
