"""From a config to jobs: all that the rules ask, and all that happens around them.

Start with `plans/`, which answers the rules' questions, and `graph.py`, which reads the jobs back
from the rules. `freshness/` decides which jobs must run, and `bridge/` makes Snakemake follow that.
`guards.py` stops a run that would do harm. `resources.py` has what a job asks a cluster for, and
`checking/` is `groundmt check`.
"""
