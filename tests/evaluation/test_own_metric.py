import sys
from types import SimpleNamespace

import pytest
from helpers import pairs_of, write

from groundmt.evaluation.metrics import metric_named
from groundmt.runtime import InputError
from groundmt.scoring.significance import paired_bootstrap

SCORED = SimpleNamespace(
    pairs=pairs_of(["a", "b"], ["c", "d"], "test"),
    sources=lambda: ["a", "b"],
    translations=lambda: ["c", "e"],
    references=[["c"], ["d"]],
)


@pytest.fixture
def measure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", sys.dont_write_bytecode)

    def measured(returned, name="score"):
        sys.modules.pop("mine", None)
        write(tmp_path / "mine.py", f"import numpy\ndef score(*texts): return {returned}")
        return metric_named(f"mine:{name}")().measure(SCORED)

    return measured


def test_small_and_negative_values_keep_their_digits_in_the_test(measure):
    low, high = (
        measure("numpy.array([-0.000125, -3.5])"),
        measure("(x for x in [0.000125, -3.49975])"),
    )
    assert low.value == -1.7500625
    gain = paired_bootstrap([high.statistics], [low.statistics], metric_named("mine:score").total)
    assert gain[:3] == pytest.approx([0.00025] * 3)


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        ("0.5", "one number for each of 2 sentences"),
        ("[1]", "and it returned 1"),
        ("[1, None]", "one number for each"),
        ("[1, numpy.nan]", "gave nan for test:2"),
        ("[1e10, 1]", "The limit is"),
    ],
)
def test_anything_but_a_number_for_each_sentence_is_refused(measure, returned, message):
    with pytest.raises(InputError, match=message):
        measure(returned)


def test_a_missing_function_is_named(measure):
    with pytest.raises(InputError, match=r"mine\.py must define the function 'scor'"):
        measure("[]", "scor")
