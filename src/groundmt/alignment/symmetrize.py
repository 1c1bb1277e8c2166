"""Joins the links of the two directions (Koehn et al. 2003)."""

from collections.abc import Sequence

Link = tuple[int, int]
"""A source position and a target position, from 0."""

_NEIGHBOURS = [(di, dj) for di in (-1, 0, 1) for dj in (-1, 0, 1) if di or dj]


def grow_diag_final_and(source_of: Sequence[int], target_of: Sequence[int]) -> list[Link]:
    """From each target word's source position, and the reverse, with -1 for no link."""
    forward = {(i, j) for j, i in enumerate(source_of) if i >= 0}
    backward = {(i, j) for i, j in enumerate(target_of) if j >= 0}
    links = forward & backward
    sources, targets = {i for i, _ in links}, {j for _, j in links}
    candidates = sorted(forward - links) + sorted(backward - links)

    def add(i: int, j: int) -> None:
        links.add((i, j))
        sources.add(i)
        targets.add(j)

    size = 0
    while size < len(links):
        size = len(links)
        for i, j in candidates:
            covers_a_new_word = i not in sources or j not in targets
            if covers_a_new_word and any((i + di, j + dj) in links for di, dj in _NEIGHBOURS):
                add(i, j)
    for i, j in candidates:
        if i not in sources and j not in targets:
            add(i, j)
    return sorted(links)
