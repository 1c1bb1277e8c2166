from itertools import product
from random import Random

import numpy as np
import pytest
from sacrebleu import BLEU
from sacrebleu.significance import PairedTest

from groundmt.scoring.awareness import awareness
from groundmt.scoring.scores import sentence_statistics
from groundmt.scoring.significance import paired_bootstrap

REFERENCES = [" ".join(Random(seed).choices("abcdefgh", k=12)) for seed in range(200)]


def damaged(seed, rate):
    random = Random(seed)
    return [
        " ".join("?" if random.random() < rate else word for word in line.split())
        for line in REFERENCES
    ]


def statistics(*runs):
    return [sentence_statistics(run, [[line] for line in REFERENCES]) for run in runs]


def bleu(run):
    return BLEU(tokenize="none").corpus_score(run, [REFERENCES]).score


def test_the_gain_is_the_difference_of_mean_bleu_over_seeds():
    first, second, baseline = damaged(1, 0.1), damaged(2, 0.2), damaged(3, 0.3)
    found = paired_bootstrap(statistics(first, second), statistics(baseline))
    assert found.value == pytest.approx((bleu(first) + bleu(second)) / 2 - bleu(baseline))
    assert 0 < found.low < found.value < found.high
    assert found.p < 0.001


def test_a_system_does_not_differ_from_itself():
    same = statistics(damaged(1, 0.2))
    assert paired_bootstrap(same, same) == (0, 0, 0, 1)


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_p_is_close_to_that_of_sacrebleus_randomisation_test(seed):
    runs = [("baseline", damaged(1, 0.2)), ("system", damaged(seed, 0.19))]
    scorer = {"bleu": BLEU(tokenize="none", references=[REFERENCES])}
    _, results = PairedTest(runs, scorer, None, test_type="ar", n_samples=2000)()
    found = paired_bootstrap(statistics(runs[1][1]), statistics(runs[0][1]))
    assert found.p == pytest.approx(results["BLEU"][1].p_value, abs=0.05)


def test_awareness_reproduces_elliotts_figures(real_data):
    names = ["congruent", *(f"random{number}" for number in range(5))]
    scores = [np.loadtxt(real_data / f"reference/awareness/{name}.scores") for name in names]
    found = awareness(np.column_stack(scores))
    assert (round(found.value, 4), round(found.elliott_p, 4)) == (0.0028, 0.0003)
    assert round(found.elliott_chi_squared, 2) == 32.79


def test_awareness_has_the_p_of_trying_every_picture_as_the_right_one():
    scores = np.random.default_rng(1).random((6, 3)) + np.array([0.2, 0, 0])
    exact = np.mean([sum(choice) >= sum(scores[:, 0]) for choice in product(*scores)])
    assert 0.01 < awareness(scores).p == pytest.approx(exact, abs=0.01)


def test_a_system_that_ignores_the_picture_is_not_aware():
    assert awareness([[0.3] * 6, [0.7] * 6]) == (0, 1, 0, 1)
