"""A change in what a stage writes must come with a raised `revision`. See `revisions.py`."""

import json
import re
import shutil

import pytest
from helpers import PROJECT, copy_of_project, edit
from workflow.revisions import RECORD, forgotten, observe, outdated

RECORDED = json.loads(RECORD.read_bytes())
UNWATCHED = {
    # These only fetch or copy, or need files that the tiny corpora lack.
    *("download_multi30k", "fetch_model", "fetch_detector", "import_model", "combine"),
    *("import_links", "import_arpa", "import_outputs"),
    # These need a SigLIP model or photos to hold out, or only copy.
    *("hold_out_pictures", "prompt_words", "add_filler"),
    # Their output turns on near ties and on fonts.
    *("join", "translate_forwards", "contrast", "write_report"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("revisions")


@pytest.fixture(scope="module")
def observed(folder):
    return observe(folder)


def test_a_stage_that_writes_something_new_has_a_new_revision(observed):
    assert forgotten(RECORDED, observed) == [], "Raise their revision, and run `make revisions`."


def test_the_record_is_current(observed):
    assert outdated(RECORDED, observed) == [], "Run `make revisions`."


def test_every_rule_is_recorded_or_known_not_to_be():
    rules = "".join(file.read_text("utf-8") for file in (PROJECT / "rules").glob("*.smk"))
    assert set(re.findall(r"^ *rule (\w+):", rules, re.MULTILINE)) - set(RECORDED) == UNWATCHED


def test_a_planted_change_is_blamed_on_its_own_rule_until_that_has_a_new_revision(folder, observed):
    project = copy_of_project(folder / "project")
    edit(project / "src/groundmt/grounding/weights.py", "tvs / np.array(", "tvs / np.sqrt(")
    edit(project / "src/groundmt/grounding/weights.py", "frequencies, np.float64)", "frequencies)")
    (folder / "results/demo/en-fr/q.parquet").unlink()
    shutil.rmtree(folder / "results/demo/en-fr/models/ovc_lm_lv_degraded")
    changed = observe(folder, project)
    assert forgotten(observed, changed) == ["weigh_target_words"]
    changed["weigh_target_words"]["revision"] += 1
    assert forgotten(observed, changed) == []
