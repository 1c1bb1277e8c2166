"""When two sentences count as the same: if they are equal but for case, spacing and punctuation.

Splitting and the search for seen sentences both go by this, on raw lines and on tokens alike.
"""

import hashlib
import html
import unicodedata
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from groundmt.corpus.text.raw import JOINER
from groundmt.corpus.text.tokens import MOSES_ESCAPE, to_text

SentenceDigests = NDArray[np.uint64]
EMPTY = 0
"""The digest of a sentence that has only punctuation. It matches nothing."""


class _Significant(dict[int, int | None]):
    """A table for `str.translate` that drops punctuation, spaces and invisible characters."""

    def __missing__(self, code: int) -> int | None:
        is_dropped = unicodedata.category(chr(code)).startswith(("P", "Z", "Cc", "Cf"))
        return self.setdefault(code, None if is_dropped else code)


_SIGNIFICANT = _Significant()


def sentence_key(text: str) -> str:
    """What is left of a text without its case, spacing and punctuation."""
    plain = MOSES_ESCAPE.sub(lambda match: html.unescape(match[0]), text)
    return unicodedata.normalize("NFKC", plain).casefold().translate(_SIGNIFICANT)


def token_key(token: str) -> str:
    """A token's part of its sentence's key. It is empty for a token that is no word."""
    return sentence_key(to_text([token.replace(JOINER, "")]))


def digests_of_lines(lines: Iterable[str]) -> SentenceDigests:
    """A 64-bit digest of each line's key."""
    return _digests(sentence_key(line).encode() for line in lines)


def digests_of_tokens(sentences: pa.Array) -> SentenceDigests:
    """A 64-bit digest of each tokenised sentence's key. Each distinct token is looked at once."""
    tokens = pc.list_flatten(sentences).dictionary_encode()
    keys = pa.array(map(token_key, tokens.dictionary.to_pylist()), pa.string()).take(tokens.indices)
    offsets = pc.subtract(sentences.offsets, sentences.offsets[0])
    joined = pc.binary_join(pa.ListArray.from_arrays(offsets, keys), "")
    return _digests(joined.cast(pa.binary()).to_pylist())


def _digests(keys: Iterable[bytes]) -> SentenceDigests:
    digests = (hashlib.blake2b(key, digest_size=8).digest() if key else bytes(8) for key in keys)
    return np.frombuffer(b"".join(digests), "<u8")
