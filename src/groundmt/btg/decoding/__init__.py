"""The search for a sentence's best translations.

Start with `chart.py`, the data. `cky.py` fills the chart with the items that `rules.py` builds, and
`kbest.py` and `trace.py` read translations and trees out of it.
"""
