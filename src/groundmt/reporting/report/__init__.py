"""One HTML file with the findings, the tables, the curves and the examples. It works offline.

Start with `page.py`, which fills `templates/` with the `charts.py` and `examples.py` of the
artifacts that `contents.py` lists.
"""
