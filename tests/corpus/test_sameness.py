import unicodedata

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundmt.corpus.sameness import EMPTY, digests_of_lines, digests_of_tokens, sentence_key
from groundmt.corpus.text.processor import TextProcessor

LINES = [
    "A man's dog, (brown) runs!",
    "Die Straße: „A & B“ <b>|</b> 3,5 % …",
    "京都は、日本の都市。",
    "एक आदमी दौड़ता है।",
]


@pytest.mark.parametrize(
    ("one", "other", "are_same"),
    [
        ("A dog runs.", "a  DOG runs", True),
        ("a man &apos;s &quot; t-shirt &quot;", "A man’s “T shirt”", True),
        ("Straße", "STRASSE", True),
        ("café", unicodedata.normalize("NFD", "Café"), True),
        ("京都は、都市。", "京都 は 都市", True),
        ("cafe", "café", False),
        ("5 $", "5 €", False),
        ("दिन", "दीन", False),
    ],
)
def test_only_case_spacing_and_punctuation_do_not_count(one, other, are_same):
    assert (sentence_key(one) == sentence_key(other)) == are_same


@pytest.mark.parametrize("tokenizer", ["raw", "moses", "pretokenized"])
@pytest.mark.parametrize("side", ["source", "target"])
def test_tokens_have_the_digest_of_their_line(tokenizer, side):
    tokens = list(TextProcessor(tokenizer, "de", side=side).read(LINES, "lines"))
    assert list(digests_of_tokens(pa.array([["x"], *tokens])[1:])) == list(digests_of_lines(LINES))


@given(st.text(st.characters(categories=["P", "Zs"])))
def test_a_line_of_punctuation_is_empty(line):
    if all(unicodedata.category(c)[0] in "PZ" for c in unicodedata.normalize("NFKC", line)):
        assert list(digests_of_lines([line])) == [EMPTY]
