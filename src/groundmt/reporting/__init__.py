"""From scores to tables, plots and the HTML report.

Start with `tables.py`. It takes a table's shape from `layout.py`, its figures from `columns.py` and
its verdicts from `findings.py`. It adds `cautions.py`, and writes the table through `grid.py` and
`stored_table.py`. `windows.py` plots the swapping window, and `report/` is the page.
"""
