"""The masking loss and the vision-weighted loss (Eq. 9-14).

Token losses are [sentences, target] with 0 for padding; the others hold one value a sentence.
"""

import torch
from torch import Tensor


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
    """Eq. 11: L_m, which rewards harm from hiding a relevant object, and no change from another."""
    return -(l_r - l_o) + (l_ir - l_o) ** 2


def hinge_masking_loss(
    l_o: Tensor, l_r: Tensor, l_ir: Tensor, masked: Tensor, margin: float
) -> Tensor:
    """L_m as the authors' released code has it: for each token, with L_o held constant."""
    has_relevant = masked[1].any(-1, keepdim=True)
    # With nothing masked, the first term would do nothing but push L_o up.
    too_little_harm = (margin - (l_r - l_o.detach())).relu().where(has_relevant, 0)
    too_much_change = ((l_ir - l_o.detach()) ** 2 - margin).relu()
    return too_little_harm + too_much_change


def vision_weighted_loss(token_losses: Tensor, q: Tensor) -> Tensor:
    """Eq. 14: L_v, the tokens' losses weighted by q."""
    return (q * token_losses).sum(-1)
