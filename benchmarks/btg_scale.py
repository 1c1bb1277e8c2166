"""Trains the phrase-based system on zh-en, and on ten times as much text.

The larger corpus is ten copies. In each, every rare word gets a new spelling, so the vocabulary,
the phrase table and the language model all grow. It is for timing alone: it translates no better.
"""

import argparse
import json
import re
import shutil
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import CORPORA, build, compile_kernels

from groundmt.storage.files import read_lines, write_lines

COPIES = 10
RARE = 10
CORPUS = CORPORA["zh-en"]


def multiply(text):
    sentences = [line.split() for line in read_lines(text)]
    counts = Counter(word for words in sentences for word in words)
    write_lines(
        text,
        (
            " ".join(f"{word}~{copy}" if counts[word] <= RARE else word for word in words)
            for copy in range(COPIES)
            for words in sentences
        ),
    )
    grown = len(counts) + (COPIES - 1) * sum(count <= RARE for count in counts.values())
    print(f"{text.name}: the vocabulary grows from {len(counts):,} to {grown:,}")


def train(work):
    """Its CPU seconds, and the largest job's gigabytes."""
    seconds, peaks = build(CORPUS, work, work, "btg/tagged/untuned"), []
    for log in sorted(work.glob("results/*/logs/*.log")):
        *_, last_line = text = read_lines(log)
        peaks.append(int(re.search(r"(\d+) MB", last_line)[1]) / 1000)
        print(f"  {log.stem}: {'; '.join(line[20:] for line in text if 's left' not in line)}")
    print(f"{work.name}: {seconds:.0f} CPU seconds, at most {max(peaks):.2f} GB", flush=True)
    return seconds, max(peaks)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds zh-en/")
    data = parser.parse_args().data
    with TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        compile_kernels(Path(scratch, "compile"))
        for work in (small, large):
            shutil.copytree(data / "zh-en", work / "zh-en")
        for lang in ("zh", "en"):
            multiply(large / f"zh-en/train.{lang}")
        (before, _), (after, gigabytes) = train(small), train(large)
    print(json.dumps({"time": round(after / before, 2), "gigabytes": round(gigabytes, 2)}))


if __name__ == "__main__":
    main()
