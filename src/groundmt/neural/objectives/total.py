"""A batch's whole loss (Eq. 15-17): the translation loss, plus the terms that are on."""

import torch
from torch import Tensor

from groundmt.neural.base import FusingNetwork, TranslationNetwork
from groundmt.neural.batches import Batch
from groundmt.neural.objectives import ObjectiveSettings
from groundmt.neural.objectives.base import Passes
from groundmt.neural.objectives.losses import choose_masks
from groundmt.neural.subwords import PAD


def sentence_losses(
    token_losses: Tensor, batch: Batch, masked: Tensor | None, settings: ObjectiveSettings
) -> Tensor:
    """Eq. 15-17, from the token losses of each pass: [passes, sentences, target]."""
    real = batch.target != PAD
    means = token_losses.sum(-1) / real.sum(-1)
    terms, passes = settings.terms(), Passes(token_losses, means, real, masked)
    total = means.mean(0) if any(term.averages_passes() for term in terms.values()) else means[0]
    for name, term in terms.items():
        total = total + term.value(passes, batch.labels.get(name, real))
    return total


def masking_harm(token_losses: Tensor, target: Tensor, masked: Tensor) -> Tensor:
    """What masking has cost each sentence, as [2, 2, sentences].

    The first half is L_r - L_o and L_ir - L_o. The second is 1 where an object was masked, else 0.
    """
    means = token_losses.detach().sum(-1) / (target != PAD).sum(-1)
    applies = masked[1:].any(-1).to(means.dtype)
    return torch.stack([(means[1:] - means[0]) * applies, applies])


def batch_loss(
    network: TranslationNetwork,
    batch: Batch,
    settings: ObjectiveSettings,
    updates: int,
    harm: Tensor | None = None,
) -> Tensor:
    """The mean loss of a batch's sentences, at the point where so many updates have been made.

    The sums of `masking_harm` are added to `harm`.
    """
    masked = None
    for name, term in settings.terms().items():
        if term.masks_objects(updates):
            masked = choose_masks(batch.labels[name].bool(), batch.source.present)
    given = batch.source, batch.target, masked, settings.label_smoothing
    if settings.r_drop:
        assert isinstance(network, FusingNetwork), "An ensemble is never trained."
        token_losses = network.r_drop_losses(*given, settings.r_drop)
    else:
        token_losses = network(*given)
    if masked is not None and harm is not None:
        harm += masking_harm(token_losses, batch.target, masked).sum(-1)
    return sentence_losses(token_losses, batch, masked, settings).mean()
