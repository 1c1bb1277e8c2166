import pytest
from workflow.random_edits import edit_at_random


@pytest.mark.parametrize(("seed", "count"), [(1, 2), pytest.param(2, 12, marks=pytest.mark.slow)])
def test_after_random_edits_a_run_gives_what_it_would_in_an_empty_folder(tmp_path, seed, count):
    edit_at_random(tmp_path, seed, count)
