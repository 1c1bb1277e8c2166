"""How much of q falls on the target words that translate masked words, in a finished run.

Beside it stand two weightings that need no word vectors: 1/frequency, and all words alike.
First build the targets `en-de/q.parquet` and `en-de/masked_words/train.parquet`.
"""

import argparse
from pathlib import Path

import numpy as np

from groundmt.corpus.text.tokens import to_text
from groundmt.storage.schemas.grounding import FREQUENCIES, WORD_WEIGHTS
from groundmt.storage.schemas.text import MASKED_WORDS, PAIRS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pair", type=Path, help="such as results/CORPUS/en-de")
    folder = parser.parse_args().pair

    wanted = dict(MASKED_WORDS.read(folder / "masked_words/train.parquet"))
    frequency = dict(FREQUENCIES.read(folder / "frequencies.parquet"))
    q = {row.id: row.q for row in WORD_WEIGHTS.read(folder / "q.parquet")}
    shares = []
    for pair in PAIRS.read(folder / "pairs/train.parquet"):
        if any(q[pair.id]):
            hits = [to_text([word]) in wanted[pair.id] for word in pair.target]
            weightings = q[pair.id], [1 / frequency[word] for word in pair.target], None
            shares.append([np.average(hits, weights=weights) for weights in weightings])
    for name, share in zip(["q", "1/frequency", "alike"], np.mean(shares, 0), strict=True):
        print(f"{name}: {share:.1%}")


if __name__ == "__main__":
    main()
