"""Between Snakemake and the stages.

To follow a job, read `wiring.py`, which makes a rule's shell command, then `launch.py`, which that
command runs, and `job.py`, which calls the stage. `dag.py` makes Snakemake follow
`decisions.py` on which jobs run, and `hooks.py` starts and ends a run. `outline.py` and
`job_news.py` inform the display.
"""
