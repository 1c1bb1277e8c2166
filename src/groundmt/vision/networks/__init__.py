"""The networks behind the detectors. Only jobs that detect import these.

Start with `regions.py`, which says what each must do, and `detr.py`, the shortest.
"""
