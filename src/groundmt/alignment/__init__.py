"""Word alignment: which source words translate which target words.

Start with `aligner.py`, the EM loop. It gets each sentence's posteriors from `hmm.py`, counts them
in `word_pairs.py`, and joins the two directions in `symmetrize.py`. `stage.py` is what rules call.
"""
