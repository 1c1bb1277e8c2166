from random import Random

import numpy as np
import pytest
import sacrebleu
from btg.world import World
from helpers import pairs_of
from scipy.optimize import approx_fprime

from groundmt.btg.model import BtgModel
from groundmt.btg.settings import GrammarSettings, PruningSettings, TuningSettings
from groundmt.btg.tuning.bleu import bleu_statistics
from groundmt.btg.tuning.expected_bleu import expected_bleu, maximize
from groundmt.btg.tuning.mert import CandidatePool, line_along, line_search, optimize
from groundmt.btg.tuning.stage import tune
from groundmt.corpus.encoding import Ragged, offsets_of
from groundmt.storage.checkpoints import Checkpoint


def random_sentences(random, count):
    return [random.integers(3, 6, random.integers(3, 12)).tolist() for _ in range(count)]


def random_pool(random):
    sizes = random.integers(1, 12, 15)
    statistics = [
        bleu_statistics(
            Ragged.of(random_sentences(random, size)), Ragged.of(random_sentences(random, 2))
        )
        for size in sizes
    ]
    features = random.normal(size=(sizes.sum(), 3))
    features[:, 0] = features[:, 0].round()  # Like a count, so that many slopes are equal.
    return CandidatePool(offsets_of(sizes), features, np.concatenate(statistics))


def bleu_at(pool, weights):
    scores = np.split(pool.features @ weights, pool.offsets[1:-1])
    best = [start + part.argmax() for start, part in zip(pool.offsets, scores, strict=False)]
    return sacrebleu_of(pool.statistics[best].sum(axis=0).tolist())


def sacrebleu_of(totals):
    return sacrebleu.BLEU.compute_bleu(totals[:4], totals[4:8], totals[4], totals[8]).score


@pytest.mark.parametrize("references", [1, 3])
def test_statistics_equal_sacrebleus(references):
    random = np.random.default_rng(references)
    scorer = sacrebleu.BLEU(tokenize="none", effective_order=True)
    for _ in range(100):
        sentences = random_sentences(random, 1 + references)
        hypothesis, *texts = (" ".join(map(str, words)) for words in sentences)
        expected = scorer.sentence_score(hypothesis, texts)
        (found,) = bleu_statistics(Ragged.of(sentences[:1]), Ragged.of(sentences[1:]))
        assert found.tolist() == [*expected.counts, *expected.totals, expected.ref_len]


@pytest.mark.parametrize("seed", range(10))
def test_the_line_search_is_at_least_as_good_as_a_dense_grid(seed):
    random = np.random.default_rng(seed)
    pool, weights = random_pool(random), random.normal(size=3)
    direction = np.eye(3)[0] if seed % 2 else random.normal(size=3)
    steps = (-20.0, 20.0) if seed % 3 else (-0.2, 0.5)
    step, value = line_search(pool, pool.features @ weights, line_along(pool, direction), steps)
    assert steps[0] < step < steps[1]
    assert value == pytest.approx(bleu_at(pool, weights + step * direction))
    grid = np.linspace(*steps, 1001)
    assert value >= max(bleu_at(pool, weights + point * direction) for point in grid) - 1e-9


def test_optimising_beats_random_search_and_repeats_from_its_seed():
    random = np.random.default_rng(0)
    pool, start = random_pool(random), np.ones(3)
    reach = np.array([2, 2, 0.5])
    tuned, again = (optimize(pool, start, reach, 20, np.random.default_rng(1)) for _ in range(2))
    assert (abs(tuned - start) <= reach).all()
    assert tuned.tolist() == again.tolist()
    assert bleu_at(pool, tuned) >= max(
        bleu_at(pool, guess) for guess in start + reach * random.uniform(-1, 1, (50, 3))
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_gradient_of_expected_bleu_is_that_of_finite_differences(seed):
    random = np.random.default_rng(seed)
    pool, weights = random_pool(random), random.normal(size=3) / 10
    numeric = approx_fprime(weights, lambda point: expected_bleu(pool, point)[0])
    assert expected_bleu(pool, weights)[1] == pytest.approx(numeric, rel=1e-4, abs=1e-4)


def test_expected_bleu_is_sacrebleus_when_the_weights_leave_no_doubt():
    random = np.random.default_rng(0)
    pool = random_pool(random)
    for weights in random.normal(size=(10, 3)):
        # The rounded corner of the brevity penalty costs at most 0.35%.
        assert expected_bleu(pool, 1e6 * weights)[0] == pytest.approx(
            bleu_at(pool, weights), rel=4e-3
        )


def test_the_gradient_finds_the_one_feature_of_thirty_that_tells():
    random = np.random.default_rng(0)
    pool = random_pool(random)
    features = random.normal(size=(len(pool.features), 30)) / 100
    features[:, 7] = pool.statistics[:, 1] / pool.statistics[:, 5]
    pool = pool._replace(features=features)
    found = maximize(pool, np.zeros(30))
    assert found.argmax() == 7
    assert bleu_at(pool, found) > bleu_at(pool, np.zeros(30)) + 5


@pytest.mark.parametrize("optimizer", ["expected_bleu", "mert"])
def test_tuning_resumes_to_the_weights_of_an_unbroken_run(tmp_path, monkeypatch, optimizer):
    random, world = Random(0), World(tmp_path, 0)
    model = world.model(GrammarSettings())
    sources = [random.choices("abc", k=8) for _ in range(30)]
    # The references come from other weights, which tuning has to approach.
    references = [model.translate(words, PruningSettings(), 1)[0].text for words in sources]
    model.weights = model.weights * [1, 1, 1, 1, -2, -1, 1, 2, 0.1, 0.1, 1, -2, 1, 1]
    pairs = pairs_of([" ".join(words) for words in sources], references)

    def run(name):
        return tune(
            model,
            pairs,
            TuningSettings(iterations=4, optimizer=optimizer),
            1,
            Checkpoint(tmp_path / name, "x"),
            1,
        )[0]

    unbroken = run("unbroken")
    history = np.load(tmp_path / "unbroken/x")["bleu"]
    assert history.max() > history[0] + 10

    decodings = []

    def decode_twice(*arguments, **options):
        if len(decodings) == 2 * len(pairs):
            raise KeyboardInterrupt
        decodings.append(arguments)
        return BtgModel.decode(model, *arguments, **options)

    monkeypatch.setattr(model, "decode", decode_twice)
    for _ in range((len(history) - 1) // 2):
        with pytest.raises(KeyboardInterrupt):
            run("broken")
        decodings.clear()
    assert len(history) > 2
    assert run("broken").tolist() == unbroken.tolist()
