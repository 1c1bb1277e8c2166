"""All that is written to disk, and how it is read back.

Start with `paths.py`, which says where everything lies, and `schemas/`, which says what each
Parquet file holds. `artifact.py` reads and writes those, `files.py` text, `model_folder.py` trained
systems, and `checkpoints.py` the progress of long jobs.
"""
