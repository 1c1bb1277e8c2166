"""How soon a phrase-based system answers, and how it scales with threads and sentence length.

The first two are wall times of `groundmt translate`, start-up included: run it on an idle machine.
"""

import argparse
import json
import subprocess
import sys
import time
from itertools import chain
from pathlib import Path
from statistics import median

from harness import GROUNDMT

import groundmt
from groundmt.corpus.text.tokenizers import tokenize
from groundmt.storage.files import read_lines

REPEATS = 3
PASSES = 10
LONG, SHORT, WORDS = 400, 40, 20_000


def translate(model, text, threads):
    """The seconds to the first line and to the last, and the output."""
    command = [GROUNDMT, "translate", model, "--threads", str(threads)]
    started = time.perf_counter()
    with subprocess.Popen(["cat", *text], stdout=subprocess.PIPE) as source:
        job = subprocess.Popen(command, stdin=source.stdout, stdout=subprocess.PIPE)
        output = job.stdout.readline()
        first = time.perf_counter() - started
        output += job.stdout.read()
    if job.wait():
        sys.exit("groundmt translate failed")
    return first, time.perf_counter() - started, output


def seconds_per_sentence(system, words, length):
    """For the same running text, cut into sentences of this length."""
    sentences = [words[start : start + length] for start in range(0, len(words), length)]
    started = time.process_time()
    list(system.translate(sentences))
    return (time.process_time() - started) / len(sentences)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--text", type=Path, required=True, help="about 1,000 source sentences")
    options = parser.parse_args()

    system = groundmt.load(options.model).system
    lines = read_lines(options.text)
    sentences = tokenize(lines, system.card.tokenizer, system.card.source, options.text)
    words = list(chain.from_iterable(sentences))
    words = words[: min(WORDS, len(words) // LONG * LONG)]
    list(system.translate(sentences))  # Compiles, and pages the tables in.
    long, short = (seconds_per_sentence(system, words, length) for length in (LONG, SHORT))

    first_line = median(translate(options.model, [options.text], 1)[0] for _ in range(REPEATS))
    (_, one, expected), (_, two, found) = (
        translate(options.model, [options.text] * PASSES, threads) for threads in (1, 2)
    )
    print(f"{PASSES * len(lines):,} sentences: {one:.1f} s on one thread, {two:.1f} s on two")
    print(f"{1000 * short:.1f} ms for {SHORT} words, {1000 * long:.1f} ms for {LONG}")
    figures = {"first_line": first_line, "threads": one / two, "length": long / short}
    rounded = {name: round(value, 2) for name, value in figures.items()}
    print(json.dumps({**rounded, "same_output": found == expected}))


if __name__ == "__main__":
    main()
