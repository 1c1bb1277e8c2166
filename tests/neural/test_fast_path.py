"""The batched, fused, mixed-precision path against plain PyTorch."""

from copy import deepcopy

import pytest
import torch
from neural import plain, tiny
from torch.nn import functional
from torch.nn.utils import parameters_to_vector

from groundmt.neural.layers import SharedDropout
from groundmt.neural.objectives import ObjectiveSettings, losses, total
from groundmt.neural.output_layer import cross_entropy
from groundmt.neural.search import best_continuations
from groundmt.neural.settings import TrainingSettings
from groundmt.neural.subwords import PAD
from groundmt.neural.training.optimizer import Optimizer
from groundmt.runtime.devices import compute_type

FULL = ObjectiveSettings(masking_loss="paper", vision_weighted=True)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("bfloat16", 0.1)])
@pytest.mark.parametrize("variant", [{}, {"width": 0}, tiny.TRANSFORMER])
def test_losses_and_gradients_equal_the_plain_ones(variant, precision, tolerance, device):
    network, examples = tiny.network(size=32, **variant), tiny.examples(8)
    fast = deepcopy(network).to(device).in_precision(precision)
    batch = tiny.batch(examples, fast)
    masked = losses.choose_masks(batch.labels["l_m"].bool(), batch.source.present)
    token_losses = fast(batch.source, batch.target, masked, FULL.label_smoothing)
    found = total.sentence_losses(token_losses.expand(3, -1, -1), batch, masked, FULL)
    expected = torch.stack(
        [plain.full_loss(network, e, masked[:, n].cpu(), FULL) for n, e in enumerate(examples)]
    )
    torch.testing.assert_close(found.cpu(), expected, rtol=tolerance / 10, atol=0)

    found.sum().backward()
    expected.sum().backward()
    for (name, ours), theirs in zip(fast.named_parameters(), network.parameters(), strict=True):
        assert (ours.grad.cpu() - theirs.grad).norm() < tolerance * theirs.grad.norm(), name


@pytest.mark.parametrize(("runs", "smoothing", "alpha"), [(1, 0, 0), (1, 0.3, 0), (2, 0.3, 5)])
def test_the_fused_output_layer_equals_pytorchs(runs, smoothing, alpha):
    torch.manual_seed(0)
    inputs = [torch.randn(shape, requires_grad=True) for shape in ((runs, 600, 5), (11, 5), (11,))]
    target, shares = torch.randint(11, (600,)), torch.randn(600)
    found = cross_entropy(*inputs, target, smoothing, alpha)
    scores = functional.linear(*inputs)
    expected = plain.r_drop_loss(scores[0], scores[-1], target, smoothing, alpha)
    torch.testing.assert_close(found, expected)
    gradients = (torch.autograd.grad(each, inputs, shares) for each in (found, expected))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("variant", [{}, tiny.TRANSFORMER])
def test_r_drop_is_the_mean_loss_of_two_runs_plus_their_divergence(variant):
    network, states = tiny.network(**variant).train(), []
    network.decoder.register_forward_hook(lambda *given: states.append(given[-1]))
    batch = tiny.batch(tiny.examples(6), network)
    found = total.batch_loss(network, batch, ObjectiveSettings(r_drop=3), updates=0)
    weights = network.target_embedding.weight, network.output_bias
    runs = [functional.linear(each, *weights) for each in states]
    expected = plain.r_drop_loss(*runs, batch.target, smoothing=0.1, alpha=3)
    real = batch.target != PAD
    assert not torch.equal(*runs)
    torch.testing.assert_close(found, ((expected * real).sum(1) / real.sum(1)).mean())


def test_attention_dropout_is_shared_by_passes_and_off_outside_training():
    rates = {"embedding_dropout": 0, "state_dropout": 0, **tiny.TRANSFORMER}
    without, network = tiny.network(**rates), tiny.network(attention_dropout=0.5, **rates)
    source, target, _ = tiny.batch(tiny.examples(6), network)
    nothing = torch.zeros(3, *source.present.shape, dtype=torch.bool)
    expected = without.train()(source, target, nothing)
    assert torch.equal(network(source, target, nothing), expected)
    dropped = network.train()(source, target, nothing)
    assert not torch.allclose(dropped, expected, atol=0.01)
    torch.testing.assert_close(dropped, dropped[0].expand_as(dropped))


def test_updates_equal_those_of_pytorchs_adamw_with_clipping():
    settings = TrainingSettings(precision="float32", clip=0.5)
    ours, theirs = Optimizer(tiny.network(), settings), tiny.network()
    adam = torch.optim.AdamW(theirs.parameters(), 0.01, (0.9, 0.98), weight_decay=0.05)
    for count in (2, 5, 3):
        batch = tiny.batch(tiny.examples(count), theirs)
        ours.step(ours.working(batch.source, batch.target).sum(), 0.01)
        adam.zero_grad()
        theirs(batch.source, batch.target).sum().backward()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 0.5)
        adam.step()
    expected = parameters_to_vector(theirs.parameters())
    torch.testing.assert_close(ours.weights, expected, atol=1e-4, rtol=0)


def test_updates_too_small_for_bfloat16_add_up():
    optimizer = Optimizer(tiny.network(), TrainingSettings(precision="bfloat16", weight_decay=0))
    gain = optimizer.working.encoder.norm.weight
    for _ in range(100):
        optimizer.step(sum(p.sum() for p in optimizer.working.parameters()), 1e-3)
    assert gain.dtype == torch.bfloat16
    assert gain.tolist() == pytest.approx([0.9] * len(gain), abs=0.004)


@pytest.mark.parametrize("rate", [0.1, 0.3, 0.9])
def test_dropout_drops_its_share_at_every_byte_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = SharedDropout(rate)(torch.ones(50_000, 8))
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([rate] * 8, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("k", [1, 7, 300])
def test_the_best_continuations_are_those_of_a_full_sort(k):
    torch.manual_seed(k)
    scores, log_probs = torch.randn(5, 2), torch.randn(5, 2, 1280)
    expected = (scores[..., None] + log_probs).flatten(1).topk(k)
    totals, parents, words = best_continuations(scores, log_probs, k)
    assert torch.equal(totals, expected.values)
    assert torch.equal(parents * 1280 + words, expected.indices)


@pytest.mark.parametrize(("native", "expected"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bfloat16_is_chosen_only_with_instructions_for_it(native, expected, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    assert compute_type("auto", torch.device("cpu")) == expected


@pytest.mark.parametrize(("optimizer", "r_drop"), [("adam", 0), ("muon", 1)])
@pytest.mark.parametrize("variant", [{}, tiny.TRANSFORMER])
def test_a_step_reads_no_value_back_from_the_device(variant, optimizer, r_drop):
    """Tensors on the meta device have no values, so any wait for one raises."""
    settings = TrainingSettings(precision="bfloat16", optimizer=optimizer)
    objective = FULL.model_copy(update={"r_drop": r_drop})
    optimizer = Optimizer(tiny.network(**variant).to("meta").train(), settings)
    optimizer.adam = torch.optim.SGD([optimizer.weights])  # Fused Adam needs a real device.
    batch = tiny.batch(tiny.examples(4), optimizer.working)
    loss = total.batch_loss(optimizer.working, batch, objective, updates=0)
    optimizer.step(loss, 0.1)
    with pytest.raises(RuntimeError, match="meta"):
        loss.item()


@tiny.NEEDS_GPU
@pytest.mark.parametrize("variant", [{}, tiny.TRANSFORMER])
def test_a_step_never_waits_for_the_gpu(variant):
    optimizer = Optimizer(tiny.network(**variant).cuda().train(), TrainingSettings())
    batch, before = tiny.batch(tiny.examples(4), optimizer.working), optimizer.weights.clone()
    torch.cuda.set_sync_debug_mode("error")
    try:
        optimizer.step(total.batch_loss(optimizer.working, batch, FULL, updates=0), 0.1)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert not torch.equal(optimizer.weights, before)
