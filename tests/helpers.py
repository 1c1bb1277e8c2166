"""Small corpora, and ways to run the product as a user does."""

import os
import re
import subprocess
import sys
from pathlib import Path

from groundmt.artifacts import NGRAMS, PAIRS, Pair
from groundmt.btg.kneser_ney import estimate
from groundmt.corpus.encoding import Vocabulary

PROJECT = Path(__file__).parents[1]
GROUNDMT = Path(sys.executable).with_name("groundmt")


def pairs_of(sources, targets, split="train", images=None):
    images = images or [None] * len(sources)
    return [
        Pair(f"{split}:{line}", split, image, source.split(), target.split(), [])
        for line, (source, target, image) in enumerate(
            zip(sources, targets, images, strict=True), 1
        )
    ]


def write_pairs(path, rows):
    PAIRS.write(path, rows, source="en", target="de", tokenizer="pretokenized", train="train")
    return path


def write_ngrams(path, sentences, order):
    vocabulary = Vocabulary()
    with NGRAMS.writing(path) as append:
        for part in estimate(vocabulary.encode(sentences), vocabulary, order):
            append(part)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def groundmt(*arguments, stdin=""):
    """Run the command in the plainest locale."""
    return subprocess.run(
        [GROUNDMT, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"},
        check=False,
    )


def assert_refused(result, message):
    assert result.returncode == 1
    assert result.stdout == ""
    assert re.search(message, result.stderr)
    assert "Traceback" not in result.stderr


def snakemake(folder, *arguments, project=PROJECT):
    """Run the workflow in a folder. Both of its streams come back as `stdout`."""
    command = [sys.executable, "-m", "snakemake", "-s", project / "workflow/Snakefile", "-c2"]
    return subprocess.run(
        [*command, *map(str, arguments)],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )


def build(folder, *arguments, **options):
    result = snakemake(folder, *arguments, **options)
    assert result.returncode == 0, result.stdout[-6000:]
    return result.stdout


def planned(folder, *arguments, **options):
    """The rules that a run would start."""
    output = build(folder, *arguments, "--dry-run", **options)
    return set(re.findall(r"^(?:local)?rule (\w+):$", output, re.MULTILINE)) - {"all"}
