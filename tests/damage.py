"""Seeded damage to a file, for the tests of parsers. Any error but ours fails such a test."""

from hypothesis import settings
from hypothesis import strategies as st

SPLINTERS = [
    *(bytes([byte]) for byte in b'\n\t 0-.e[]<>/="\xff\0,'),
    b"",
    b"nan",
    b"1e99",
    b"9" * 30,
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 4), st.sampled_from(SPLINTERS)),
    min_size=1,
    max_size=3,
)
WORDS = st.lists(st.text("aé<|.&", min_size=1, max_size=3), min_size=1, max_size=4)
many = settings(max_examples=200)


def damaged(content, edits):
    for place, removed, inserted in edits:
        start = int(place * len(content))
        content = content[:start] + inserted + content[start + removed :]
    return content
