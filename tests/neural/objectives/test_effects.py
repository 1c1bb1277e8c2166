"""What training with L_m or L_v does to a network, on generated data."""

import numpy as np
import pytest
import torch
from neural import tiny

from groundmt.neural.batches import Example, Source
from groundmt.neural.objectives import ObjectiveSettings
from groundmt.neural.settings import TrainingSettings
from groundmt.neural.subwords import END
from groundmt.neural.training.loop import Trainer
from groundmt.storage.checkpoints import Checkpoint

THINGS, OTHERS = 3, 3
MASK = tiny.FIRST_WORD + THINGS + OTHERS


def captions(degraded):
    """A thing and another word, to be copied. The first object is that thing, the second noise."""
    random, made = np.random.default_rng(0), []
    for number in range(36):
        thing, other = number % THINGS, THINGS + number // THINGS % OTHERS
        features = np.stack([np.eye(tiny.WIDTH)[thing], random.normal(size=tiny.WIDTH) / 9])
        features[1, -1] = 1
        target = [tiny.FIRST_WORD + thing, tiny.FIRST_WORD + other, END]
        source = Source([MASK, *target[1:]] if degraded else target, features.astype(np.float16))
        made.append(Example(source, target, {"l_m": [True, False], "l_v": [1.0, 0.0]}))
    return made


def trained(examples, folder, epochs, **objective):
    """The network, and its curve."""
    network = tiny.network(words=THINGS + OTHERS + 1, embedding_dropout=0, state_dropout=0)
    settings = TrainingSettings(epochs=epochs, patience=99, learning_rate=0.03, precision="float32")
    objective, curves = ObjectiveSettings(label_smoothing=0, **objective), []
    trainer = Trainer(network, examples, objective, settings, seed=1)
    trainer.run(lambda _: len(curves), Checkpoint(folder, "x"), curves.append)
    return network.eval(), curves[-1]


@torch.no_grad()
def word_losses(network, examples, without=None):
    """The mean loss at each place of the target, with one object's features set to zero."""
    batch = tiny.batch(examples, network)
    if without is not None:
        batch.source.features[:, without] = 0
    return network(batch.source, batch.target)[0].mean(0)


def harm(network, examples, of_object):
    return float(
        (word_losses(network, examples, of_object) - word_losses(network, examples)).mean()
    )


@pytest.mark.parametrize("form", ["paper", "hinge"])
def test_l_m_makes_masking_a_relevant_object_hurt_more(form, tmp_path):
    examples, harms = captions(degraded=form == "paper"), {}
    for alpha in (0, 0.3):
        settings = {"masking_loss": form, "alpha": alpha, "hinge_start": 0}
        network, curve = trained(examples, tmp_path / str(alpha), 60, **settings)
        harms[alpha] = relevant, irrelevant = harm(network, examples, 0), harm(network, examples, 1)
        # The last update is too small to count, so the curve must end at these.
        assert curve[-1].relevant_harm == pytest.approx(relevant, abs=0.01)
        assert curve[-1].irrelevant_harm == pytest.approx(irrelevant, abs=0.01)
    assert harms[0.3][0] > 1.3 * harms[0][0]
    assert harms[0.3][0] > 5 * abs(harms[0.3][1])


def test_l_v_favours_the_masked_word_over_the_other(tmp_path):
    examples, found = captions(degraded=True), {}
    for beta in (0, 3):
        network, curve = trained(
            examples, tmp_path / str(beta), 20, vision_weighted=True, beta=beta
        )
        found[beta] = word_losses(network, examples)
        assert curve[-1].relevant_harm is None
    (masked, other, _), (masked_with_l_v, other_with_l_v, _) = found.values()
    assert masked_with_l_v < 0.8 * masked
    assert other_with_l_v > other
