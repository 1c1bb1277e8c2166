"""The alignment error rate (Och and Ney 2003) of `groundmt align` on zh-en's gold links.

The aligner trains on the training text plus the gold text, and never sees the gold links.
"""

import argparse
import json
import re
from pathlib import Path

from groundmt.alignment.aligner import align_words
from groundmt.alignment.settings import AlignmentSettings
from groundmt.storage.files import read_lines


def gold_links(lines, marks):
    return {
        (number, int(i), int(j))
        for number, line in enumerate(lines)
        for i, j in re.findall(rf"(\d+)[{marks}](\d+)", line)
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds zh-en/")
    folder = parser.parse_args().data / "zh-en"
    sides = (
        [
            line.split()
            for part in ("gold", "train")
            for line in read_lines(folder / f"{part}.{lang}")
        ]
        for lang in ("zh", "en")
    )
    gold = read_lines(folder / "gold.align")
    aligned = align_words(*sides, AlignmentSettings())[: len(gold)]
    found = {(number, *link) for number, links in enumerate(aligned) for link in links}
    sure, possible = gold_links(gold, "-"), gold_links(gold, "p-")
    figures = {
        "precision": len(found & possible) / len(found),
        "recall": len(found & sure) / len(sure),
        "aer": 1 - (len(found & sure) + len(found & possible)) / (len(found) + len(sure)),
    }
    print(json.dumps({name: round(100 * value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
