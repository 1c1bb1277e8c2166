"""Trains and tunes BTG on raw KFTT, and sets what each rule used beside what it asks Slurm for.

With `--pairs`, it then trains on that many copies of KFTT's shorter pairs, already tokenised. In
each copy every rare word gets a new spelling, so the vocabularies and all tables grow. That corpus
is for measuring alone: it translates no better. A run that was stopped goes on from `--work`.
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from itertools import count, islice
from pathlib import Path

from harness import PROJECT, run

from groundmt.storage.files import read_lines, write_lines
from groundmt.storage.schemas.text import PAIRS

SHORT, RARE = 20, 10
PAIR = "results/kftt/ja-en"
MODEL = f"{PAIR}/models/btg/seed1"
JOB = re.compile(
    r"rule (\w+):\n(?:    .*\n)*?    log: (.*)\n(?:    .*\n)*?    resources: (.*runtime=.*)"
)


def build(data, work, *settings):
    work.mkdir(parents=True, exist_ok=True)
    run(
        *(sys.executable, "-m", "snakemake", MODEL, f"{PAIR}/pairs/test.parquet", "--cores", 1),
        *("--snakefile", PROJECT / "workflow/Snakefile"),
        *("--configfile", PROJECT / "benchmarks/kftt.yaml", "--config", f"data={data}", *settings),
        cwd=work,
    )


def write_copies(pairs, folder, size):
    training = [pair for pair in PAIRS.read(pairs / "train.parquet") if is_short(pair)]
    for side, lang in (("source", "ja"), ("target", "en")):
        sentences = [getattr(pair, side) for pair in training]
        counts = Counter(word for words in sentences for word in words)
        copies = (
            " ".join(f"{word}~{copy}" if copy and counts[word] <= RARE else word for word in words)
            for copy in count()
            for words in sentences
        )
        write_lines(folder / f"train.{lang}", islice(copies, size))
        for split in ("tune", "test"):
            rows = PAIRS.read(pairs / f"{split}.parquet")
            write_lines(folder / f"{split}.{lang}", (" ".join(getattr(row, side)) for row in rows))
        words = counts.total() / len(sentences)
        print(f"{lang}: copies of {len(sentences):,} sentences, of {words:.1f} words on average")


def is_short(pair):
    return max(len(pair.source), len(pair.target)) <= SHORT


def report(work):
    """For each rule, its largest job: the use from its log, and the request from Snakemake's."""
    requests = {
        log: (rule, dict(re.findall(r"(\w+)=(\d+)", resources)))
        for file in sorted(work.glob(".snakemake/log/*"))
        for rule, log, resources in JOB.findall(file.read_text())
    }
    jobs = defaultdict(list)
    for log, (rule, asked) in requests.items():
        if used := re.search(r"Done in (\d+) CPU seconds and (\d+) MB", read_lines(work / log)[-1]):
            jobs[rule].append((int(used[2]), int(used[1]) / 60, asked["mem_mb"], asked["runtime"]))
    for rule, rows in jobs.items():
        megabytes, minutes, asked_megabytes, asked_minutes = max(rows)
        print(
            f"  {rule}: {megabytes} MB of {asked_megabytes}, {minutes:.1f} min of {asked_minutes}"
        )
    minutes = sum(row[1] for rows in jobs.values() for row in rows)
    size = sum(file.stat().st_size for file in (work / MODEL).iterdir())
    print(f"{work.name}: {minutes:.0f} CPU minutes, a model of {size / 1e6:.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds kftt/")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--pairs", type=int, help="the slides have 2400000")
    options = parser.parse_args()
    real, copies = options.work.resolve() / "real", options.work.resolve() / "copies"
    build(options.data.resolve(), real)
    report(real)
    if options.pairs:
        write_copies(real / PAIR / "pairs", copies / "kftt", options.pairs)
        build(copies, copies, "corpora={kftt: {tokenizer: pretokenized}}")
        report(copies)


if __name__ == "__main__":
    main()
