"""The commands, and the bridge between Snakemake's rules and the stages.

Start with `commands.py` for the `groundmt` command. To follow a job, read `wiring.py`, which makes
a rule's shell command, then `launch.py`, which that command runs, and `job.py`, which calls the
stage. `hooks.py` starts and ends a run, and `dag.py` makes Snakemake judge files by their content.
`terminal/` is the display of `groundmt run`.
"""
