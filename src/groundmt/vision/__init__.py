"""From pictures to objects and their feature vectors.

Start with `detectors/`, which describes every source of objects, and `detection.py`, which runs
one. `networks/` has their models, and `importing/` reads features that were made elsewhere.
`store.py` and `scenes.py` hand the objects to a translation system.
"""
