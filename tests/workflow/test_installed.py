"""A user with a wheel, a raw corpus, and no checkout."""

import re
import shutil
import subprocess
import sys
import sysconfig
from itertools import product

import pytest
from helpers import PROJECT, assert_refused, write

PAIRS = [
    (f"{a} {noun}, {verb}!", f"{ein} {nomen} ({verb_de}).")
    for (a, ein), (noun, nomen), (verb, verb_de) in product(
        [("A", "Ein"), ("No", "Kein"), ("My", "Mein"), ("Your", "Dein")],
        [("dog", "Hund"), ("man", "Mann"), ("bird", "Vogel"), ("fish", "Fisch")],
        [("running", "läuft"), ("eating", "isst"), ("asleep", "schläft"), ("seeing", "sieht")],
    )
]


@pytest.fixture(scope="module")
def groundmt(tmp_path_factory):
    """Its environment borrows the libraries of this one, but not the checkout."""
    folder, pip = tmp_path_factory.mktemp("installed"), [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, PROJECT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    target = "--python", folder / "bin/python"
    subprocess.run([*pip, *target, "install", "--no-deps", *folder.glob("*.whl")], check=True)
    write(next(folder.glob("lib/*/site-packages")) / "libraries.pth", sysconfig.get_path("purelib"))
    locate = [folder / "bin/python", "-c", "import groundmt; print(groundmt.__file__)"]
    assert subprocess.check_output(locate, cwd=folder, text=True).startswith(str(folder))

    def run(cwd, *arguments, stdin=""):
        command = [folder / "bin/groundmt", *map(str, arguments)]
        options = {"capture_output": True, "encoding": "utf-8", "check": False}
        return subprocess.run(command, cwd=cwd, input=stdin, **options)

    return run


def test_init_check_run_and_translate(groundmt, tmp_path):
    folder = tmp_path / "my corpus"
    groundmt(tmp_path, "init", folder)
    config = (folder / "config.yaml").read_text("utf-8")
    assert len(re.findall(r"^ *[^#\s]", config, re.MULTILINE)) <= 6
    assert_refused(groundmt(tmp_path, "init", folder), "is there already")
    for lang, lines in zip(("en", "de"), zip(*PAIRS, ("Alone.", ""), strict=True), strict=True):
        write(folder / f"corpus.{lang}", "\r\n".join(lines) + "\r\n")

    checked = groundmt(folder, "check").stdout
    for finding in ("train: 52 pairs", "test: 6 pairs", "1 training pairs with an empty side"):
        assert finding in checked
    # Not BTG, whose loops would be compiled anew for this copy.
    small = "network={embedding: 32, hidden: 32, embedding_dropout: 0, state_dropout: 0}"
    quick = "training={epochs: 30, patience: 30, batch_tokens: 60, learning_rate: 0.01}"
    table = "tables={compare: {systems: [ovc_t], metrics: [bleu]}}"
    run = groundmt(folder, "run", "--config", table, "--cores", 2, "--config", small, quick)
    assert run.returncode == 0, run.stderr
    (log,) = sorted(folder.glob(".snakemake/log/*"))[-1:]
    assert re.search(r"Snakefile: .*/site-packages/groundmt/project/", log.read_text("utf-8"))
    assert len((run.stderr + run.stdout).splitlines()) <= 80
    table = (folder / "results/mine/tables/compare.md").read_text("utf-8")
    assert float(re.search(r"ovc_t .* ([\d.]+) \|", table)[1]) > 80
    assert "tok:13a" in table

    model = shutil.move(folder / "results/mine/en-de/models/ovc_t/seed1", tmp_path / "moved")
    shutil.rmtree(folder)
    found = groundmt(tmp_path, "translate", model, stdin="My fish, eating!\nYour bird, asleep!\n")
    assert found.stdout == "Mein Fisch (isst).\nDein Vogel (schläft).\n"


def test_run_needs_a_config_and_a_profile_that_exists(groundmt, tmp_path):
    assert_refused(groundmt(tmp_path, "run"), "groundmt init")
    demo = "run", "--config", "corpus=demo", "--dry-run", "--workflow-profile"
    assert_refused(groundmt(tmp_path, *demo, "slrum"), "did you mean 'slurm'")
    assert "gpu_shares=1" in groundmt(tmp_path, *demo, "gpu").stdout
