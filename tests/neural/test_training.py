import pytest
import torch
from neural import tiny

from groundmt.checkpoints import Checkpoint
from groundmt.neural.search import search
from groundmt.neural.training import Trainer
from groundmt.settings.stages import ObjectiveSettings, SearchSettings, TrainingSettings


class KilledError(Exception):
    pass


def train(checkpoint, scores, **settings):
    """Returns the network, and its weights at each validation. Dies when `scores` run out."""
    network, scores, seen = tiny.network(), iter(scores), []

    def validate():
        seen.append({name: value.clone() for name, value in network.state_dict().items()})
        if (score := next(scores, None)) is None:
            raise KilledError
        return score

    objective = ObjectiveSettings(masking_loss="paper", vision_weighted=True)
    training = TrainingSettings(**{"epochs": 4, "batch_tokens": 20, **settings})
    Trainer(network, tiny.examples(12), objective, training, seed=1).run(validate, checkpoint)
    return network, seen


def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(tmp_path):
    unbroken, _ = train(Checkpoint(tmp_path / "a", "x"), [1, 2, 3, 4])
    with pytest.raises(KilledError):
        train(Checkpoint(tmp_path / "b", "x"), [1, 2])
    resumed, epochs = train(Checkpoint(tmp_path / "b", "x"), [3, 4])
    assert len(epochs) == 2
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


def test_a_stale_checkpoint_is_not_used(tmp_path):
    with pytest.raises(KilledError):
        train(Checkpoint(tmp_path, "old"), [1, 2])
    assert len(train(Checkpoint(tmp_path, "new"), [1, 2, 3, 4])[1]) == 4


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path):
    network, epochs = train(Checkpoint(tmp_path, "x"), [1, 5, 4, 3, 9], epochs=9, patience=2)
    assert len(epochs) == 4
    torch.testing.assert_close(network.state_dict(), epochs[1], rtol=0, atol=0)


def test_a_few_sentences_are_learned_by_heart(tmp_path):
    network, examples = tiny.network(embedding_dropout=0, state_dropout=0), tiny.examples(4)
    settings = TrainingSettings(epochs=80, learning_rate=0.03)
    trainer = Trainer(network, examples, ObjectiveSettings(), settings, seed=1)
    trainer.run(lambda: 0.0, Checkpoint(tmp_path, "x"))
    found = search(network, [example.source for example in examples], SearchSettings(beam=1))
    assert [best.ids for (best,) in found] == [example.target[:-1] for example in examples]
