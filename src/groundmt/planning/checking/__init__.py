"""What `groundmt check` does, of which a run repeats the warnings.

Start with `stage.py`, which describes the files that `inputs.py` lists. `requirements.py` says
which targets can run, and `mistakes.py` what the config says without effect.
"""
