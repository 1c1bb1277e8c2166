"""The row type of each kind of Parquet file, beside the `Artifact` that stores it.

Start with `text.py`. Names of fields and of kinds are part of the stored format, and never change.
"""
