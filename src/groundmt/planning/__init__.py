"""All that the rules ask: the whole config's schema, and what each job needs.

Start with `config.py`, which applies the layers of settings, and `plan.py`, which the Snakefile
holds. `object_plan.py`, `table_plan.py` and `report_plan.py` answer for their parts, and
`resources.py` for a cluster. `freshness.py` decides which jobs must run. `checking/` tells a user
what can run, and what is wrong with the config.
"""
