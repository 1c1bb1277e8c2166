from random import Random

import pytest
from sacrebleu import BLEU
from sacrebleu.significance import PairedTest

from groundmt.metrics.scores import sentence_statistics
from groundmt.metrics.significance import paired_bootstrap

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
