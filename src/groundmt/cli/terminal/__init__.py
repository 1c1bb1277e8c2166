"""What `groundmt run` shows in place of Snakemake's own output.

Start with `display.py`, which runs Snakemake with `logger.py` as its logger. That keeps a
`state.RunState`, from the `outline.py` of the planned jobs and from what the jobs say through
`job_news.py`. `views.py` draws it, with the guess of `time_left.py`, and `ending.py` has the last
words. `targets.py` lists what can be asked for.
"""
