"""The small commands. `translate` is tested on the models that the workflow's tests train."""

import json
import math
import re
import tomllib

import pytest
import yaml
from helpers import PROJECT, assert_refused, groundmt, write

from groundmt.cli.project import write_config
from groundmt.config.layers import Config


def score(hypotheses, *references, options=("--tokenize", "none")):
    flags = [part for path in references for part in ("--ref", path)]
    return groundmt("score", "--hyp", hypotheses, *flags, "--lang", "de", *options, "--json")


def test_scores_match_the_reference_values(real_data, multi30k):
    options = "--tokenize", "none", "--meteor-data", real_data / "reference/meteor-function-words"
    result = score(real_data / "reference/val.de.hyp", multi30k("val", "de"), options=options)
    found = json.loads(result.stdout)
    assert [round(found[name], 2) for name in ("bleu", "chrf", "ter")] == [39.16, 63.81, 40.83]
    assert found["meteor"] == pytest.approx(56.61, abs=0.05)


def test_bleu_worked_by_hand_with_two_references_and_an_empty_line(tmp_path):
    hypotheses = write(tmp_path / "hyp", "\ufeffa b c d e\u0301\r\n\r\n")
    references = write(tmp_path / "1", "a b c d x\nz\n"), write(tmp_path / "2", "y y y d é\nz\n")
    found = json.loads(score(hypotheses, *references).stdout)
    assert found["bleu"] == pytest.approx(100 * (2 / 3 * 1 / 2) ** 0.25 * math.exp(1 - 6 / 5))
    assert "nrefs:2" in found["signatures"]["bleu"]


def test_bad_input_to_score_is_refused(tmp_path):
    one, two = write(tmp_path / "one", "a\n"), write(tmp_path / "two", "a\nb\n")
    assert_refused(score(one, two), "1 lines in .*one\n  2 lines in .*two")
    assert_refused(score(one, tmp_path / "absent"), "Cannot read .*absent")
    assert_refused(score(one, one, options=("--tokenize", "moses")), "one of: none, 13a")
    assert_refused(score(write(one, ""), one), "nothing to score")


def test_help_imports_no_large_library(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    result = groundmt("--help")
    imported = set(result.stderr.split())
    assert ("translate" in result.stdout, "typer" in imported) == (True, True)
    assert not imported & {"numpy", "pyarrow", "pydantic", "snakemake", "torch"}


def test_align_writes_a_line_of_links_for_each_pair(tmp_path):
    source = write(tmp_path / "source", "red dog\nred cat\n\ndog\ncat\n" * 5)
    target = write(tmp_path / "target", "chien rouge\nchat rouge\nrien\nchien\nchat\n" * 5)
    assert groundmt("align", source, target).stdout == "0-1 1-0\n0-1 1-0\n\n0-0\n0-0\n" * 5
    assert_refused(groundmt("align", source, write(target, "a\n")), "25 lines in")


def test_the_version_is_that_of_the_package():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    assert groundmt("--version").stdout == f"groundmt {project['version']}\n"


def test_info_tells_what_it_can_of_a_model_that_an_earlier_release_stored():
    found = yaml.safe_load(groundmt("info", PROJECT / "tests/stored/joined-2").stdout)
    assert (found["kind"], found["format"], found["provenance"]) == ("joined", 2, "not recorded")
    assert found["parts"]["btg"]["grammar"]["window"] == 15


def test_the_starters_comments_are_settings_that_work(tmp_path):
    text = write_config(tmp_path).read_text("utf-8")
    shipped = yaml.safe_load((PROJECT / "config.yaml").read_bytes())
    own = yaml.safe_load(re.sub(r"^# (?=[a-z]+: )", "", text, flags=re.MULTILINE))
    config = Config.parse({**own, "systems": shipped["systems"]})
    assert config.resolved_system("ovc_t").network.hidden == 128
    defaults = Config.parse({**yaml.safe_load(text), "systems": shipped["systems"]})
    for key in ("seeds", "device", "tables", "search"):
        assert getattr(config, key) == getattr(defaults, key)
