"""What the benchmarks share: the corpora, peers' environments, and timed commands."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).resolve().parents[1]
GROUNDMT = Path(sys.executable).with_name("groundmt")
SEEDS = 1, 2, 3


class Corpus(NamedTuple):
    name: str
    pair: str
    val: str
    test: str

    def result(self, work, path):
        return work / "results" / self.name / self.pair / path


CORPORA = {
    "multi30k": Corpus("multi30k", "en-de", "val", "test_2017_flickr"),
    "zh-en": Corpus("zh-en", "zh-en", "dev", "test"),
}


def run(*command, cwd, stdin=os.devnull, stdout=os.devnull):
    """The CPU seconds of a command and all its children."""
    log = cwd / "stderr.log"
    with Path(stdin).open() as source, Path(stdout).open("w") as sink, log.open("w") as errors:
        job = subprocess.Popen(
            list(map(str, command)),
            cwd=cwd,
            stdin=source,
            stdout=sink,
            stderr=errors,
            env={**os.environ, "OMP_NUM_THREADS": "1"},
        )
        _, status, usage = os.wait4(job.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed:\n{log.read_text(errors='replace')[-3000:]}")
    return usage.ru_utime + usage.ru_stime


def python_with(folder, *packages):
    """A new environment for a peer. It sees ours behind its own, so both use the same PyTorch."""
    venv.create(folder, with_pip=True, symlinks=True)
    (own,) = folder.glob("lib/*/site-packages")
    (own / "shared.pth").write_text(sysconfig.get_path("purelib"))
    python = folder / "bin/python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python


def build(corpus, data, work, target):
    """The CPU seconds in which the workflow makes one of the corpus's artifacts, on one core."""
    return run(
        *(sys.executable, "-m", "snakemake", corpus.result(Path(), target), "--cores", 1),
        *("--snakefile", PROJECT / "workflow/Snakefile"),
        *("--configfile", PROJECT / "benchmarks/zh-en.yaml"),
        *(
            "--config",
            f"corpus={corpus.name}",
            f"seeds={list(SEEDS)}",
            f"data={json.dumps(str(data))}",
        ),
        cwd=work,
    )


def compile_kernels(work):
    """Train and tune on a few lines, so that no timed run has to compile."""
    (work / "zh-en").mkdir(parents=True, exist_ok=True)
    texts = {"zh": "a b\na\nb\n", "en": "y x\nx\ny\n", "en.ref2": "x y\nx\ny\n"}
    for split in ("train", "dev", "test"):
        for suffix, text in texts.items():
            (work / "zh-en" / f"{split}.{suffix}").write_text(text * 30)
    build(CORPORA["zh-en"], work, work, "outputs/btg/seed1/test.own.txt")
