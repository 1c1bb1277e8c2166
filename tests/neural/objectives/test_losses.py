"""Eq. 9-11 and 14-17, worked by hand."""

import numpy as np
import pytest
import torch
from neural import tiny

from groundmt.neural.batches import Batch
from groundmt.neural.objectives import ObjectiveSettings, losses, total

# Two sentences, of two tokens and of one, under the passes for L_o, L_r and L_ir.
TOKEN_LOSSES = torch.tensor(
    [[[1.0, 3.0], [4.0, 0.0]], [[2.0, 4.0], [4.0, 0.0]], [[1.0, 4.0], [2.0, 0.0]]]
)
Q = torch.tensor([[0.25, 0.75], [0.0, 0.0]])
BATCH = Batch(None, torch.tensor([[7, 3], [3, 0]]), {"l_v": Q})
MASKED = torch.tensor([[[0, 0], [0, 0]], [[1, 0], [0, 0]], [[0, 1], [0, 1]]]).bool()


def objective(masked, token_losses=TOKEN_LOSSES, **settings):
    return total.sentence_losses(token_losses, BATCH, masked, ObjectiveSettings(**settings))


def test_eq_9_and_10_mask_one_random_object_of_the_right_sort():
    relevant = torch.tensor([[1, 1, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0]]).bool()
    present = torch.tensor([[1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]]).bool()
    torch.manual_seed(0)
    draws = torch.stack([losses.choose_masks(relevant, present) for _ in range(400)]).float()
    assert draws.sum(-1).max() == 1
    expected = [
        [[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]],
        [[0.5, 0.5, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0]],
        [[0, 0, 1, 0], [0.5, 0.5, 0, 0], [0, 0, 0, 0]],
    ]
    assert draws.mean(0).numpy() == pytest.approx(np.array(expected), rel=0.2)


def test_eq_9_and_10_are_the_loss_with_that_objects_vector_zeroed():
    network, (example,) = tiny.network(), tiny.examples(1)
    batch = tiny.batch([example], network)
    masked = torch.tensor([[[0, 0, 0]], [[1, 0, 0]], [[0, 0, 1]]]).bool()
    together = network(batch.source, batch.target, masked)
    for found, zeroed in zip(together, masked, strict=True):
        source = batch.source._replace(features=batch.source.features * ~zeroed[..., None])
        torch.testing.assert_close(found, network(source, batch.target)[0])
    assert not torch.allclose(together[0], together[1])


@pytest.mark.parametrize("variant", [{}, tiny.TRANSFORMER])
def test_the_passes_share_their_dropout(variant):
    network = tiny.network(**variant).train()
    batch = tiny.batch(tiny.examples(4), network)
    nothing = torch.zeros(3, 4, 3, dtype=torch.bool)
    first, second = (network(batch.source, batch.target, nothing) for _ in range(2))
    torch.testing.assert_close(first[1:], first[:1].expand(2, -1, -1))
    assert not torch.allclose(first, second)


def test_eq_11():
    l_o, l_r, l_ir = torch.tensor([[2.0, 4.0], [3.0, 4.0], [2.5, 2.0]])
    assert losses.masking_loss(l_o, l_r, l_ir).tolist() == [-1 + 0.25, 0 + 4]


def test_eq_14():
    assert losses.vision_weighted_loss(TOKEN_LOSSES[0], Q).tolist() == [0.25 + 2.25, 0]


def test_eq_15():
    expected = [(2 + 3 + 2.5) / 3 + 0.1 * -0.75, (4 + 4 + 2) / 3 + 0.1 * 4]
    assert objective(MASKED, masking_loss="paper").tolist() == pytest.approx(expected)


def test_eq_16():
    assert objective(None).tolist() == [2, 4]
    assert objective(None, vision_weighted=True).tolist() == pytest.approx([2 + 0.1 * 2.5, 4])


def test_eq_17():
    found = objective(MASKED, masking_loss="paper", vision_weighted=True, alpha=0.2, beta=0.4)
    assert found.tolist() == pytest.approx([2.5 + 0.2 * -0.75 + 0.4 * 2.5, 10 / 3 + 0.2 * 4])


def test_the_hinge_form_holds_l_o_constant():
    token_losses = TOKEN_LOSSES.clone().requires_grad_()
    found = objective(MASKED, token_losses, masking_loss="hinge")
    assert found.tolist() == pytest.approx([2 + 0.1 * (0 + 0.9) / 2, 4 + 0.1 * 3.9])
    found.sum().backward()
    assert token_losses.grad[0][BATCH.target != 0].tolist() == [0.5, 0.5, 1]
    assert not token_losses.grad[1].any()


def test_the_hinge_form_waits_for_its_start():
    def applies(form):
        settings = ObjectiveSettings(masking_loss=form, hinge_start=5)
        terms = settings.terms().values()
        return [any(term.masks_objects(updates) for term in terms) for updates in (4, 5)]

    assert applies("hinge") == [False, True]
    assert applies("paper") == [True, True]
    assert applies("none") == [False, False]


@pytest.mark.parametrize("form", ["paper", "hinge"])
def test_pictures_with_few_no_or_only_masked_objects_give_finite_gradients(form):
    first, *others = tiny.examples(4)
    hidden = first._replace(source=first.source._replace(visible=[False] * 3))
    network = tiny.network().train()
    batch = tiny.batch([hidden, *others], network)
    assert batch.source.features.flatten(1).any(1).tolist() == [False, True, True, False]
    settings = ObjectiveSettings(masking_loss=form, vision_weighted=True)
    total.batch_loss(network, batch, settings, updates=settings.hinge_start).backward()
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())
