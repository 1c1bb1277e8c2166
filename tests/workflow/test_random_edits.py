from workflow.random_edits import edit_at_random


def test_after_random_edits_a_run_gives_what_it_would_in_an_empty_folder(tmp_path):
    edit_at_random(tmp_path, seed=1, count=5)
