"""Folders that the releases made, taken through the upgrade of CHANGELOG.md."""

import re
import shlex
import subprocess
import sys

import pytest
from helpers import PROJECT
from workflow.project import Project
from workflow.random_edits import contents

(UPGRADE,) = re.findall(r"^groundmt (run .*)$", (PROJECT / "CHANGELOG.md").read_text("utf-8"), re.M)


@pytest.mark.slow
@pytest.mark.parametrize("release", ["7795ad6", "1e4f950"])
def test_a_folder_keeps_its_split_and_its_models(tmp_path, tmp_path_factory, release):
    old = tmp_path_factory.mktemp(release)
    archive = subprocess.run(["git", "archive", release], cwd=PROJECT, capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout has no history")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=old, check=True)
    project = Project(tmp_path, corpus=100)
    project.set(
        {"text": "corpus.{lang}"}, rows=["btg", "ovc_t", "joined_t"], rescoring={"nbest": 2}
    )
    project.command("targets")
    snakemake = sys.executable, "-m", "snakemake", "-c2", "-s", old / "workflow/Snakefile"
    subprocess.run([*snakemake, "--configfile", "config.yaml"], cwd=tmp_path, check=True)

    def stored():
        models = (f"results/mine/en-de/models/{name}/*/[!.]*" for name in ("btg", "ovc_t"))
        return contents(tmp_path, "results/mine/splits/*", *models)

    before = stored()
    project.run(command="check")
    project.run(*shlex.split(UPGRADE.replace("TARGETS", "compare"))[1:])
    assert stored() == before
    assert [row["System"] for row in project.table()] == ["btg", "ovc_t", "joined_t"]
    assert "Nothing to be done" in project.run().stderr
