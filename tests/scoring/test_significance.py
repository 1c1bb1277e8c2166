from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu import BLEU
from sacrebleu.significance import PairedTest
from scipy.stats import ttest_1samp, ttest_ind
from scoring.equal_systems import CASES, false_alarms, share_right

from groundmt.scoring.awareness import awareness
from groundmt.scoring.scores import bleu_of, sentence_statistics
from groundmt.scoring.significance import bootstrap, holm, paired_bootstrap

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
    assert found.low < found.value < found.high
    alone = paired_bootstrap(statistics(first), statistics(baseline))
    assert alone.low > 0
    assert alone.p < 0.001 < 0.05 < found.p


def test_with_sentences_that_are_all_alike_it_is_the_t_test_of_the_seeds():
    def alike(scores):
        return [[[score, 100]] * 5 for score in scores]

    one, other = [41, 44, 49], [38, 39, 40, 39]
    expected = {
        paired_bootstrap(alike(one), alike(other), share_right): ttest_ind(
            one, other, equal_var=False
        ),
        paired_bootstrap(alike(one), alike([30]), share_right): ttest_ind(one, [30]),
        bootstrap(alike([1, 4, 9]), share_right): ttest_1samp([1, 4, 9], 0),
    }
    for found, test in expected.items():
        assert found.p == pytest.approx(test.pvalue, abs=0.002)
        assert (found.low, found.high) == pytest.approx(test.confidence_interval(), abs=0.15)


def test_equal_systems_are_seldom_called_different_unless_seeds_are_ignored():
    sides = CASES["three seeds, which differ much"]
    assert false_alarms(sides, 200) <= 0.07
    assert false_alarms(sides, 40, pooled=True) > 0.3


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


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=4, max_size=4),
    st.integers(0, 9),
)
def test_the_resampled_bleu_is_sacrebleus(orders, reference_length):
    matches, counts = [right for right, _ in orders], [sum(order) for order in orders]
    expected = BLEU.compute_bleu(matches, counts, counts[0], reference_length, "exp").score
    assert bleu_of([*matches, *counts, reference_length]) == pytest.approx(expected)


def test_holms_correction_of_a_hand_worked_case():
    assert holm([0.04, 0.005, 0.03, 0.01]) == pytest.approx([0.06, 0.02, 0.06, 0.03])
    assert (holm([0.6, 0.7]), holm([])) == ([1, 1], [])
