"""The training objectives (Eq. 9-17).

Token losses are [sentences, target] with 0 for padding; the others hold one value a sentence.
"""

import torch
from torch import Tensor

from groundmt.neural.batches import Batch
from groundmt.neural.network import Network
from groundmt.neural.subwords import PAD
from groundmt.settings.stages import ObjectiveSettings


def choose_masks(relevant: Tensor, present: Tensor) -> Tensor:
    """The object to zero in each pass, as [3, sentences, objects].

    That is none for L_o, a random relevant one for L_r (Eq. 9), and a random irrelevant one for
    L_ir (Eq. 10). Where there is none to mask, the pass repeats the first.
    """
    eligible = torch.stack([torch.zeros_like(present), relevant & present, ~relevant & present])
    draws = torch.rand(eligible.shape, device=eligible.device).masked_fill(~eligible, -1)
    chosen = torch.zeros_like(eligible).scatter(-1, draws.argmax(-1, keepdim=True), True)
    return chosen & eligible


def masking_loss(l_o: Tensor, l_r: Tensor, l_ir: Tensor) -> Tensor:
    """Eq. 11."""
    return -(l_r - l_o) + (l_ir - l_o) ** 2


def hinge_masking_loss(
    l_o: Tensor, l_r: Tensor, l_ir: Tensor, masked: Tensor, margin: float
) -> Tensor:
    """L_m as the authors' released code has it: for each token, with L_o held constant."""
    has_relevant = masked[1].any(-1, keepdim=True)
    # With nothing masked, the first term would do nothing but push L_o up.
    too_little_harm = (margin - (l_r - l_o.detach())).relu() * has_relevant
    too_much_change = ((l_ir - l_o.detach()) ** 2 - margin).relu()
    return too_little_harm + too_much_change


def vision_weighted_loss(token_losses: Tensor, q: Tensor) -> Tensor:
    """Eq. 14."""
    return (q * token_losses).sum(-1)


def sentence_losses(
    token_losses: Tensor, batch: Batch, masked: Tensor | None, settings: ObjectiveSettings
) -> Tensor:
    """Eq. 15-17, from the token losses of each pass: [passes, sentences, target]."""
    real = batch.target != PAD
    means = token_losses.sum(-1) / real.sum(-1)
    if masked is None:
        total = means[0]
    elif settings.masking_loss == "paper":
        total = means.mean(0) + settings.alpha * masking_loss(*means)
    else:
        l_o, l_r, l_ir = token_losses
        hinge = hinge_masking_loss(l_o, l_r, l_ir, masked, settings.hinge_margin)
        total = means[0] + settings.alpha * (hinge * real).sum(-1) / real.sum(-1)
    if settings.vision_weighted:
        total = total + settings.beta * vision_weighted_loss(token_losses[0], batch.q)
    return total


def masks_objects(settings: ObjectiveSettings, updates: int) -> bool:
    """Whether L_m applies after so many updates."""
    form = settings.masking_loss
    return form == "paper" or (form == "hinge" and updates >= settings.hinge_start)


def batch_loss(
    network: Network, batch: Batch, settings: ObjectiveSettings, masking: bool
) -> Tensor:
    """The mean over the batch's sentences."""
    masked = choose_masks(batch.relevant, batch.source.present) if masking else None
    token_losses = network(batch.source, batch.target, masked, settings.label_smoothing)
    return sentence_losses(token_losses, batch, masked, settings).mean()
