"""Translation scores and their significance tests, as plain functions of text.

Start with `scores.py`, which wraps sacreBLEU. `meteor.py` is our own Meteor, `significance.py` the
paired bootstrap, and `awareness.py` the test of whether a system looks at the picture.
`files.py` is the command `groundmt score`.
"""
