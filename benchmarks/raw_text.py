"""BTG on raw, cased Multi30K against BTG on the tokenised text, both scored in lower case.

The raw run's output is lower-cased and tokenised as Multi30K was, so both have the same references.
The docs quote no figure from this script.
"""

import argparse
import json
from pathlib import Path

from harness import CORPORA, build

from groundmt.corpus.text.tokenizers import tokenize
from groundmt.corpus.text.tokens import to_text
from groundmt.scoring.scores import corpus_score
from groundmt.storage.files import read_lines


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, default=Path(), help="where results/ is, or will be")
    arguments, tokenized = parser.parse_args(), CORPORA["multi30k"]
    data, work, test = arguments.data.resolve(), arguments.work, tokenized.test
    file = data / f"multi30k/data/task1/tok/{test}.lc.norm.tok.de"
    references, output = [[line] for line in read_lines(file)], f"outputs/btg/seed1/{test}.own.txt"
    scores = {}
    for corpus in (tokenized, tokenized._replace(name="multi30k_raw")):
        build(corpus, data, work, output)
        lines = read_lines(corpus.result(work, output))
        if corpus != tokenized:
            lines = list(map(to_text, tokenize(lines, "moses", "de", output)))
        scores[corpus.name] = round(corpus_score("bleu", lines, references).value, 2)
    print(json.dumps(scores))


if __name__ == "__main__":
    main()
