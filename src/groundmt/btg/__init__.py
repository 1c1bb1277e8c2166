"""The phrase-based system of Xiong et al. (2008). docs/btg.md explains the method.

Start with `features.py`, which is the model, and `model.py`, which translates a sentence.
`training/` and `lm/` learn the tables, `decoding/` searches, and `tuning/` fits the weights.
`phrase_table.py`, `maxent.py` and `lm/automaton.py` are the tables as the search reads them.
"""
