"""Running a system on a set, and measuring what came out.

Start with `runs.py`, which translates, and `scoring.py`, which hands the translations to one of the
`metrics/`. `seen.py` finds the scored sentences that were trained on.
`masked_words.py` and `attention.py` prepare what recovery and the report need.
"""
