"""L_m, the object-masking loss."""

from typing import Literal, Self

from pydantic import NonNegativeFloat, NonNegativeInt, model_validator

from groundmt.neural.objectives.base import LossTerm, Passes, Values
from groundmt.storage.paths import Paths


class MaskingLoss(LossTerm):
    """Hiding a relevant object should hurt the translation, and hiding another should not."""

    title, per = "the object-masking loss L_m", "objects"

    masking_loss: Literal["none", "paper", "hinge"] = "none"
    """L_m: absent, as in Eq. 11, or in the form of the authors' released code."""
    alpha: NonNegativeFloat = 0.1
    """Weight of L_m; below 1/3 for the paper's form."""
    hinge_margin: NonNegativeFloat = 0.1
    """Margin of both terms of the `hinge` form."""
    hinge_start: NonNegativeInt = 4000
    """Updates before the `hinge` form is added."""

    def is_on(self) -> bool:
        return self.masking_loss != "none"

    def value(self, passes: Passes, labels: Values) -> Values:
        """α times L_m."""
        from groundmt.neural.objectives.losses import hinge_masking_loss, masking_loss

        if passes.masked is None:
            return passes.means.new_zeros(())
        if self.masking_loss == "paper":
            return self.alpha * masking_loss(*passes.means)
        l_o, l_r, l_ir = passes.token_losses
        hinge = hinge_masking_loss(l_o, l_r, l_ir, passes.masked, self.hinge_margin)
        return self.alpha * hinge.where(passes.real, 0).sum(-1) / passes.real.sum(-1)

    def labels(self, paths: Paths) -> str:
        """d, from the original words also in degraded training."""
        return paths.relevance_of(paths.train)

    def masks_objects(self, updates: int) -> bool:
        """The paper's form applies from the start, and the hinge form after `hinge_start`."""
        return self.masking_loss == "paper" or updates >= self.hinge_start

    def too_late(self, updates: int) -> str | None:
        if self.masks_objects(updates - 1):
            return None
        return f"`objective.hinge_start` is {self.hinge_start}, so the hinge loss never applies"

    def idle(self) -> dict[str, str]:
        if self.masking_loss == "hinge":
            return {}
        keys = ["hinge_margin", "hinge_start"]
        if not self.is_on():
            keys.append("alpha")
        return dict.fromkeys(keys, f"`masking_loss` is {self.masking_loss}")

    def averages_passes(self) -> bool:
        """Eq. 15 averages the three passes, and the authors' code takes the first alone."""
        return self.masking_loss == "paper"

    @model_validator(mode="after")
    def _check_bounded(self) -> Self:
        if self.masking_loss == "paper" and self.alpha >= 1 / 3:
            raise ValueError("alpha must be from 0 to below 1/3, or Eq. 15 has no minimum")
        return self
