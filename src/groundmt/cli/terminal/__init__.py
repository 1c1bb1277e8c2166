"""What `groundmt run` shows in place of Snakemake's own output.

Start with `display.py`, which runs Snakemake with `logger.py` as its logger. That keeps a
`state.RunState`, which `views.py` draws. `ending.py` prints the tables, or what went wrong.
"""
