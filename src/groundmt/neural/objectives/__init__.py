"""What training minimises. Start with `losses.py`, which has the paper's Eq. 9-14.

Each term that can be added to the translation loss describes itself in its own file, as a
`base.LossTerm`. `total.py` adds them up.
"""

from typing import Self

from pydantic import NonNegativeFloat, model_validator

from groundmt.neural.objectives.base import LossTerm
from groundmt.neural.objectives.masking import MaskingLoss
from groundmt.neural.objectives.vision_weighted import VisionWeightedLoss
from groundmt.settings.base import Share, with_keys_of

LOSS_TERMS: dict[str, type[LossTerm]] = {
    "l_m": MaskingLoss,
    "l_v": VisionWeightedLoss,
}


class ObjectiveSettings(with_keys_of(*LOSS_TERMS.values())):  # type: ignore[misc]
    """The neural training loss (Eq. 9-17)."""

    label_smoothing: Share = 0.1
    """Probability spread over the whole vocabulary in every cross-entropy."""
    r_drop: NonNegativeFloat = 0.0
    """R-Drop's α. Each sentence is read twice, under other dropout, and the two must agree."""

    def terms(self) -> dict[str, LossTerm]:
        """The terms that are on, by name."""
        terms = {name: term.among(self) for name, term in LOSS_TERMS.items()}
        return {name: term for name, term in terms.items() if term.is_on()}

    def idle(self) -> dict[str, str]:
        """The loss settings that have no effect, each with its reason."""
        terms = (term.among(self) for term in LOSS_TERMS.values())
        return {key: why for term in terms for key, why in term.idle().items()}

    @model_validator(mode="after")
    def _check_terms(self) -> Self:
        for term in LOSS_TERMS.values():
            term(**self.model_dump(include=set(term.model_fields)))
        return self
