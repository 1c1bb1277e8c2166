"""Trained systems of any kind behind one interface."""
