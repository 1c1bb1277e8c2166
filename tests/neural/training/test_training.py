from itertools import repeat

import pytest
import torch
from neural import tiny

from groundmt.neural.objectives import ObjectiveSettings
from groundmt.neural.rescoring import log_probabilities
from groundmt.neural.search import search
from groundmt.neural.settings import SearchSettings, TrainingSettings
from groundmt.neural.training.loop import History, Trainer, learning_rate
from groundmt.neural.training.optimizer import Optimizer
from groundmt.runtime import InputError
from groundmt.storage.checkpoints import Checkpoint
from groundmt.storage.schemas.results import Epoch


class KilledError(Exception):
    pass


def train(checkpoint, scores, **settings):
    """Returns the network, and its weights at each validation. Dies when `scores` run out."""
    network, scores, seen = tiny.network(), iter(scores), []

    def validate(current):
        seen.append({name: value.clone() for name, value in current.state_dict().items()})
        if (score := next(scores, None)) is None:
            raise KilledError
        return score

    objective = ObjectiveSettings(masking_loss="paper", vision_weighted=True)
    training = TrainingSettings(
        **{"epochs": 4, "precision": "float32", "average": 1, "batch_tokens": 20, **settings}
    )
    Trainer(network, tiny.examples(12), objective, training, seed=1).run(validate, checkpoint)
    return network, seen


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"optimizer": "muon"},
        {"precision": "bfloat16", "average": 3, "schedule": "plateau", "plateau": 1},
    ],
)
def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(settings, tmp_path):
    unbroken, _ = train(Checkpoint(tmp_path / "a", "x"), [2, 1, 3, 4], **settings)
    with pytest.raises(KilledError):
        train(Checkpoint(tmp_path / "b", "x"), [2, 1], **settings)
    resumed, epochs = train(Checkpoint(tmp_path / "b", "x"), [3, 4], **settings)
    assert len(epochs) == 2
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("updates", [2, 7])
def test_a_run_that_is_killed_within_an_epoch_repeats_no_update(tmp_path, monkeypatch, updates):
    step, made = Optimizer.step, []

    def counted(*arguments):
        made.append(None)
        if len(made) == dies_at:
            raise KilledError
        step(*arguments)

    monkeypatch.setattr(Optimizer, "step", counted)
    dies_at = None
    unbroken, _ = train(Checkpoint(tmp_path / "a", "x"), repeat(1))
    needed, dies_at = len(made), len(made) + updates + 1
    monkeypatch.setattr("groundmt.neural.training.loop._SECONDS_BETWEEN_SAVES", -1)
    with pytest.raises(KilledError):
        train(Checkpoint(tmp_path / "b", "x"), repeat(1))
    resumed, _ = train(Checkpoint(tmp_path / "b", "x"), repeat(1))
    assert updates % (needed / 4)
    assert len(made) == 2 * needed + 1
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


def test_a_stale_checkpoint_is_not_used(tmp_path):
    with pytest.raises(KilledError):
        train(Checkpoint(tmp_path, "old"), [1, 2])
    assert len(train(Checkpoint(tmp_path, "new"), [1, 2, 3, 4])[1]) == 4


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path):
    network, epochs = train(Checkpoint(tmp_path, "x"), [1, 5, 4, 3, 9], epochs=9, patience=2)
    assert len(epochs) == 4
    torch.testing.assert_close(network.state_dict(), epochs[1], rtol=0, atol=0)


@pytest.mark.parametrize(
    ("settings", "trained", "kept"),
    [({}, 14, 13), ({"keep": "best"}, 12, 1), ({"schedule": "inverse_sqrt"}, 12, 1)],
)
def test_val_picks_the_epoch_only_on_request_or_if_the_rate_stays_up(
    tmp_path, settings, trained, kept
):
    network, epochs = train(Checkpoint(tmp_path, "x"), [1, 5, *[2] * 12], epochs=14, **settings)
    assert len(epochs) == trained
    torch.testing.assert_close(network.state_dict(), epochs[kept], rtol=0, atol=0)


def test_a_hinge_loss_that_would_never_start_is_refused_before_the_first_update(tmp_path):
    objective = ObjectiveSettings(masking_loss="hinge", hinge_start=8)
    settings = TrainingSettings(epochs=2, batch_sentences=3)
    trainer = Trainer(tiny.network(), tiny.examples(12), objective, settings, seed=1)
    with pytest.raises(InputError, match=r"makes 8 updates, but .*hinge_start` is 8"):
        trainer.run(pytest.fail, Checkpoint(tmp_path, "x"))


def test_a_best_epoch_from_before_the_hinge_loss_is_refused_and_its_checkpoint_stays(tmp_path):
    objective = ObjectiveSettings(masking_loss="hinge", hinge_start=6)
    settings = TrainingSettings(epochs=3, batch_sentences=3, keep="best")
    trainer = Trainer(tiny.network(), tiny.examples(12), objective, settings, seed=1)
    scores, checkpoint = iter([3, 2, 1]), Checkpoint(tmp_path, "x")
    with pytest.raises(InputError, match="kept, 1, ends after 4 updates"):
        trainer.run(lambda _: next(scores), checkpoint)
    assert checkpoint.saved()


def test_the_average_is_that_of_the_last_epochs_and_does_not_steer_training(tmp_path):
    _, epochs = train(Checkpoint(tmp_path / "a", "x"), [1, 2, 3, 4])
    network, _ = train(Checkpoint(tmp_path / "b", "x"), [1, 2, 3, 4], average=3)
    expected = {name: sum(epoch[name] for epoch in epochs[1:]) / 3 for name in epochs[0]}
    torch.testing.assert_close(network.state_dict(), expected)


def test_the_schedules():
    linear = TrainingSettings(learning_rate=1, warmup=0.2)
    rates = [learning_rate(done, [], linear) for done in (0.1, 0.2, 0.6, 1)]
    assert rates == pytest.approx([0.5, 1, 0.5, 0])
    root = TrainingSettings(learning_rate=1, warmup=0.1, schedule="inverse_sqrt")
    rates = [learning_rate(done, [], root) for done in (0.05, 0.1, 0.4, 0.9)]
    assert rates == pytest.approx([0.5, 1, 1 / 2, 1 / 3])
    plateau = TrainingSettings(learning_rate=1, schedule="plateau", plateau=2)
    waits = History([Epoch(0, 0, 0, 0, bleu, 0) for bleu in (5, 4, 4, 6, 5, 5, 5, 5)]).waits
    rates = [learning_rate(0.5, waits[:epochs], plateau) for epochs in range(2, 9)]
    assert rates == pytest.approx([1, 0.2, 0.2, 0.2, 0.04, 0.04, 0.008])


def test_an_epoch_has_every_sentence_once_in_batches_of_the_size_asked_for():
    def groups(**size):
        settings = TrainingSettings(**size)
        return Trainer(tiny.network(), examples, ObjectiveSettings(), settings, 1).epoch_groups()

    examples = tiny.examples(20)
    by_tokens, by_sentences = groups(batch_tokens=12), groups(batch_sentences=6)
    for found in (by_tokens, by_sentences):
        assert sorted(index for group in found for index in group) == list(range(20))
    assert max(len(group) * len(examples[i].target) for group in by_tokens for i in group) == 12
    assert sorted(map(len, by_sentences)) == [2, 6, 6, 6]


@pytest.mark.parametrize("variant", [{}, tiny.TRANSFORMER])
def test_a_few_sentences_are_learned_by_heart(variant, device, tmp_path):
    network = tiny.network(embedding_dropout=0, state_dropout=0, **variant).to(device)
    examples = tiny.examples(4)
    settings = TrainingSettings(epochs=80, learning_rate=0.03)
    trainer = Trainer(network, examples, ObjectiveSettings(), settings, seed=1)
    trainer.run(lambda _: 0.0, Checkpoint(tmp_path, "x"))
    found = search(network, [example.source for example in examples], SearchSettings(beam=1))
    assert [best.ids for (best,) in found] == [example.target[:-1] for example in examples]


def test_the_val_loss_is_the_plain_cross_entropy_of_a_subword(tmp_path):
    network, examples, curves = tiny.network(), tiny.examples(9), []
    settings = TrainingSettings(epochs=1, precision="float32")
    trainer = Trainer(network, examples[:4], ObjectiveSettings(), settings, 1, val=examples[4:])
    trainer.run(lambda _: 0.0, Checkpoint(tmp_path, "x"), curves.append)
    log_probability = sum(
        log_probabilities(network, tiny.batch([each], network).source, [each.target])[0]
        for each in examples[4:]
    )
    subwords = sum(len(each.target) for each in examples[4:])
    assert curves[-1][0].val_loss == pytest.approx(-log_probability / subwords, abs=1e-4)
