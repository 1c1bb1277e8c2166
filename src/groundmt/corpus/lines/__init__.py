"""What happens to a line of raw text around a model, whatever its kind.

`habits.py` and `stand_ins.py` learn what the training pairs show of it. `sentences.py` cuts a line
into sentences in ordinary case, and `protection.py` and `restoring.py` bring addresses and the like
through whole. `systems/whole_lines.py` puts these around a system.
"""
