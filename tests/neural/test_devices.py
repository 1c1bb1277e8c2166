"""The CUDA path against the same on a CPU."""

import pytest
import torch
from fake_cuda import fake_cuda
from neural import tiny
from torch.nn.utils import parameters_to_vector

from groundmt.neural.batches import ExampleBatcher, Shape, _ReadFeatures, _ResidentFeatures
from groundmt.neural.layers import Attention
from groundmt.neural.objectives import ObjectiveSettings
from groundmt.neural.objectives.total import batch_loss
from groundmt.neural.search import search
from groundmt.neural.settings import SearchSettings, TrainingSettings
from groundmt.neural.training.loop import Trainer
from groundmt.storage.checkpoints import Checkpoint

STEADY = {"embedding_dropout": 0, "state_dropout": 0}
MUON_AND_R_DROP = {"optimizer": "muon", "decay_only_matrices": True, "r_drop": 3}


class KilledError(Exception):
    pass


def trained(variant, device, checkpoint, dies_after=None, r_drop=0, **recipe):
    """With at most one object of each kind, L_m has no random choice to make."""
    examples = [example for example in tiny.examples(24) if len(example.labels["l_m"]) < 3]
    network = tiny.network(size=16, **STEADY, **variant).to(device)
    objective = ObjectiveSettings(
        masking_loss="hinge", hinge_start=7, vision_weighted=True, r_drop=r_drop
    )
    settings = TrainingSettings(
        epochs=4, batch_tokens=12, learning_rate=0.003, precision="float32", **recipe
    )

    def report(curve):
        if len(curve) == dies_after:
            raise KilledError

    Trainer(network, examples, objective, settings, seed=1).run(lambda _: 0.0, checkpoint, report)
    return parameters_to_vector(network.parameters()).cpu()


@pytest.mark.parametrize(
    ("variant", "recipe"), [({}, {}), (tiny.TRANSFORMER, {}), (tiny.TRANSFORMER, MUON_AND_R_DROP)]
)
@pytest.mark.parametrize("begins_on_cpu", [True, False])
def test_a_resumed_run_learns_the_cpus_weights(variant, recipe, begins_on_cpu, device, tmp_path):
    first_device = "cpu" if begins_on_cpu else device
    start = parameters_to_vector(tiny.network(size=16, **variant).parameters())
    expected = trained(variant, "cpu", Checkpoint(tmp_path / "a", "x"), **recipe)
    with pytest.raises(KilledError):
        trained(variant, first_device, Checkpoint(tmp_path / "b", "x"), dies_after=2, **recipe)
    found = trained(variant, device, Checkpoint(tmp_path / "b", "x"), **recipe)
    assert (found - expected).norm() < 0.01 * (expected - start).norm()


def test_the_table_that_a_gpu_holds_gives_the_features_that_a_cpu_reads():
    first, second, third = (example.source.features for example in tiny.examples(3))
    features, rows = [first, second, first, third], torch.tensor([3, 2, 1, 0])
    resident, read = (kind(features, rows.device) for kind in (_ResidentFeatures, _ReadFeatures))
    assert torch.equal(*(kind.padded(rows.tolist(), rows, 3) for kind in (resident, read)))


@pytest.mark.parametrize("variant", [{}, tiny.TRANSFORMER])
def test_further_padding_changes_no_loss(variant, device):
    network, examples = tiny.network(**variant).to(device), tiny.examples(4)
    tight = tiny.batch(examples, network)
    loose = ExampleBatcher(examples, tiny.WIDTH, network.device).batch(
        range(4),
        torch.arange(4, device=device),
        Shape(source=9, objects=5, target=tight.target.shape[1]),
    )
    assert loose.source.features.shape == (4, 5, tiny.WIDTH)
    torch.testing.assert_close(*(network(batch.source, batch.target) for batch in (tight, loose)))


@pytest.mark.parametrize("variant", [{}, {"fusion": "selective"}, tiny.TRANSFORMER])
def test_the_fused_kernels_give_the_losses_gradients_and_translations_of_the_cpus_code(variant):
    def results(device):
        network, examples = tiny.network(size=16, **variant).to(device), tiny.examples(8)
        batch = tiny.batch(examples, network)
        losses = network(batch.source, batch.target)
        gradients = torch.autograd.grad(losses.sum(), list(network.parameters()))
        found = search(network, [example.source for example in examples], SearchSettings(beam=3))
        return [each.cpu() for each in (losses, *gradients)], [best.ids for best, *_ in found]

    expected, translations = results("cpu")
    with fake_cuda() as card:
        found, fused_translations = results("cuda")
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
    assert fused_translations == translations
    fused = {
        "scaled_dot_product_attention",
        *([] if "backbone" in variant else ["gru", "gru_cell"]),
    }
    assert fused <= set(card.calls)


@pytest.mark.parametrize("variant", [{}, tiny.TRANSFORMER])
@pytest.mark.parametrize("free", [2**30, 100])
def test_an_epoch_waits_for_the_card_only_at_its_end(variant, free):
    objective = ObjectiveSettings(masking_loss="paper", vision_weighted=True)
    with fake_cuda(free=free) as card:
        network = tiny.network(**variant).to("cuda")
        trainer = Trainer(
            network, tiny.examples(24), objective, TrainingSettings(batch_tokens=12), 1
        )
        groups = trainer.epoch_groups()
        card.waits = 0
        trainer.train_on(groups)
    assert len(groups) > 5
    assert card.waits == 2  # For the loss, and for what masking has cost.


def test_features_stay_on_the_card_only_if_they_fit():
    examples = tiny.examples(8)
    size = 2 * tiny.WIDTH * (1 + sum(len(example.source.features) for example in examples))
    batches = {}
    for free in (4 * size, 4 * size - 1):
        with fake_cuda(free=free):
            held = ExampleBatcher(examples, tiny.WIDTH, torch.device("cuda"))
            (batch,) = held.batches([[5, 0, 3]])
            assert batch.source.features.is_cuda
            batches[type(held._sources._features)] = batch.source.features.cpu()
    assert list(batches) == [_ResidentFeatures, _ReadFeatures]
    assert torch.equal(*batches.values())


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (lambda queries: queries + torch.zeros(queries.shape), "on the same device"),
        (lambda queries: torch.as_tensor(queries.detach().numpy()), "to numpy"),
    ],
)
def test_the_fake_card_catches_a_planted_fault_that_a_cpu_lets_pass(fault, error, monkeypatch):
    def loss(device):
        network = tiny.network().to(device)
        return batch_loss(network, tiny.batch(tiny.examples(4), network), ObjectiveSettings(), 0)

    sound = Attention.forward
    monkeypatch.setattr(Attention, "forward", lambda self, q, memory: sound(self, fault(q), memory))
    assert loss("cpu").isfinite()
    with fake_cuda(), pytest.raises((RuntimeError, TypeError), match=error):
        loss("cuda")


def test_the_fake_card_counts_a_wait_only_for_values_that_leave_it():
    with fake_cuda() as card:
        values = torch.arange(4.0).to("cuda") * 2
        assert (values.shape, card.waits) == ((4,), 0)
        assert (values.sum().item(), len(values[values > 1]), card.waits) == (12, 3, 2)
