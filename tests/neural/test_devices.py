"""Training on a GPU against the same on a CPU."""

import pytest
import torch
from neural import tiny
from torch.nn.utils import parameters_to_vector

from groundmt.checkpoints import Checkpoint
from groundmt.neural.batches import Examples, Shape, _ReadFeatures, _ResidentFeatures
from groundmt.neural.training import Trainer
from groundmt.settings.stages import ObjectiveSettings, TrainingSettings

STEADY = {"embedding_dropout": 0, "state_dropout": 0}


class KilledError(Exception):
    pass


def trained(variant, device, checkpoint, dies_after=None):
    """With at most one object of each kind, L_m has no random choice to make."""
    examples = [example for example in tiny.examples(24) if len(example.relevant) < 3]
    network = tiny.network(size=16, **STEADY, **variant).to(device)
    objective = ObjectiveSettings(masking_loss="hinge", hinge_start=7, vision_weighted=True)
    settings = TrainingSettings(epochs=4, batch_tokens=12, learning_rate=0.003, precision="float32")

    def report(curve):
        if len(curve) == dies_after:
            raise KilledError

    Trainer(network, examples, objective, settings, seed=1).run(lambda _: 0.0, checkpoint, report)
    return parameters_to_vector(network.parameters()).cpu()


@tiny.NEEDS_GPU
@pytest.mark.parametrize("variant", [{}, tiny.TRANSFORMER])
@pytest.mark.parametrize("first_device", ["cpu", "cuda"])
def test_a_run_that_ends_on_the_gpu_learns_the_cpus_weights(variant, first_device, tmp_path):
    start = parameters_to_vector(tiny.network(size=16, **variant).parameters())
    expected = trained(variant, "cpu", Checkpoint(tmp_path / "a", "x"))
    with pytest.raises(KilledError):
        trained(variant, first_device, Checkpoint(tmp_path / "b", "x"), dies_after=2)
    found = trained(variant, "cuda", Checkpoint(tmp_path / "b", "x"))
    assert (found - expected).norm() < 0.01 * (expected - start).norm()


def test_the_table_that_a_gpu_holds_gives_the_features_that_a_cpu_reads():
    first, second, third = (example.source.features for example in tiny.examples(3))
    features, rows = [first, second, first, third], torch.tensor([3, 2, 1, 0])
    resident, read = (kind(features, rows.device) for kind in (_ResidentFeatures, _ReadFeatures))
    assert torch.equal(resident.padded(rows, 3), read.padded(rows, 3))


@pytest.mark.parametrize("variant", [{}, tiny.TRANSFORMER])
@pytest.mark.parametrize("device", tiny.DEVICES)
def test_further_padding_changes_no_loss(variant, device):
    network, examples = tiny.network(**variant).to(device), tiny.examples(4)
    tight = tiny.batch(examples, network)
    loose = Examples(examples, tiny.WIDTH, network.device).batch(
        torch.arange(4, device=device), Shape(source=9, objects=5, target=tight.target.shape[1])
    )
    assert loose.source.features.shape == (4, 5, tiny.WIDTH)
    torch.testing.assert_close(*(network(batch.source, batch.target) for batch in (tight, loose)))
