"""What each job reads. Start with `plan.py`, which the Snakefile holds."""
