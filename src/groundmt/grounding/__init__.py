"""Word similarity, and the labels of the OVC paper's two losses that rest on it.

Start with `relevance.py`: OSS and d say which objects a sentence speaks of (Eq. 7, 8), and
`threshold.py` chooses γ for them. `weights.py` has TVS and q, which say how visual each target word
is (Eq. 12, 13). `embedding.py` and `vectors.py` provide the word vectors.
"""
