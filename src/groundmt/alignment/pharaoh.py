"""Pharaoh links: a line of `i-j` for each sentence pair, counting words from 0."""

import re
from collections.abc import Iterable

from groundmt.alignment.symmetrize import Link
from groundmt.runtime import InputError

_LINK = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


def format_links(links: Iterable[Link]) -> str:
    """Write one pair's links as a line."""
    return " ".join(f"{i}-{j}" for i, j in links)


def parse_links(line: str, source_words: int, target_words: int, place: str) -> list[Link]:
    """Read one pair's links from a line. `place` names the file and line in a message."""
    links = set()
    for field in line.split():
        match = _LINK.fullmatch(field)
        if not match:
            raise InputError(f"{place}: '{field}' is not a link. Write source-target, as in 0-1.")
        i, j = int(match[1]), int(match[2])
        if i >= source_words or j >= target_words:
            raise InputError(
                f"{place}: {field} is outside a pair of {source_words} and {target_words} words. "
                "Count from 0, source first, in the tokenised text."
            )
        links.add((i, j))
    return sorted(links)
