"""L_v, the vision-weighted loss."""

from pydantic import NonNegativeFloat

from groundmt.neural.objectives.base import LossTerm, Passes, Values
from groundmt.storage.paths import Paths


class VisionWeightedLoss(LossTerm):
    """A mistake costs more on a target word that has to do with the picture."""

    title = "the vision-weighted loss L_v"

    vision_weighted: bool = False
    """Add L_v (Eq. 14)."""
    beta: NonNegativeFloat = 0.1
    """Weight of L_v."""

    def is_on(self) -> bool:
        return self.vision_weighted

    def value(self, passes: Passes, labels: Values) -> Values:
        """β times L_v."""
        from groundmt.neural.objectives.losses import vision_weighted_loss

        return self.beta * vision_weighted_loss(passes.token_losses[0], labels)

    def labels(self, paths: Paths) -> str:
        """q (Eq. 13)."""
        return paths.word_weights

    def idle(self) -> dict[str, str]:
        return {} if self.is_on() else {"beta": "`vision_weighted` is off"}
