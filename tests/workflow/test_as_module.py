"""groundmt inside a user's own Snakemake workflow."""

import re
import subprocess

import pytest
import warm
from helpers import PROJECT, assert_refused, groundmt, write, write_cipher

PAGE = (PROJECT / "docs/running.md").read_text("utf-8")
(SNAKEFILE,) = re.findall(r"```snakemake\n(.*?)```", PAGE, re.DOTALL)
CONFIG = """
corpus: mine
corpora: {mine: {source: en, target: de}}
systems: {theirs: {outputs: "theirs.{split}"}}
tables: {compare: {systems: [theirs], metrics: [bleu]}}
"""
OWN_RULE = """
rule translate_my_way:
    input: "mine.de"
    output: "theirs.test"
    shell: "cp {input} {output}"
"""


@pytest.fixture
def folder(tmp_path):
    write_cipher(tmp_path, {"train": 20, "val": 10, "test": 10})
    write(tmp_path / "config.yaml", CONFIG)
    write(tmp_path / "mine.de", (tmp_path / "test.de").read_bytes())
    return tmp_path


def run(folder, snakefile):
    write(folder / "Snakefile", snakefile.replace("path/to/groundmt", str(PROJECT)) + OWN_RULE)
    command = [warm.python(), "-m", "snakemake", "-c2", "groundmt_compare"]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)


def test_a_table_follows_a_file_that_the_outer_workflow_makes(folder):
    table = folder / "results/mine/tables/compare.md"
    assert run(folder, SNAKEFILE).returncode == 0
    assert "100.00" in table.read_text("utf-8")
    assert "Nothing to be done" in run(folder, SNAKEFILE).stderr
    write(folder / "mine.de", (folder / "val.de").read_bytes())
    assert run(folder, SNAKEFILE).returncode == 0
    assert "100.00" not in table.read_text("utf-8")


def test_a_prefix_is_refused(folder):
    result = run(
        folder, SNAKEFILE.replace("    config: config", '    config: config\n    prefix: "a"')
    )
    assert (result.returncode, "no `prefix`" in result.stderr) == (1, True)


def test_the_cache_is_refused(folder):
    assert_refused(groundmt("run", "--cache", "-d", folder, quickly=True), "not work with --cache")
