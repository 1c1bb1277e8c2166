"""What a loss term says of itself. The Snakefile reads this, so it does not load PyTorch."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, TypeAlias

from groundmt.settings.base import Settings
from groundmt.storage.paths import Paths

if TYPE_CHECKING:
    from torch import Tensor

Values: TypeAlias = "Tensor"


class Passes(NamedTuple):
    """A batch's losses with the whole picture (L_o) and, under L_m, with objects masked."""

    token_losses: Values
    """[passes, sentences, target]"""
    means: Values
    """[passes, sentences]"""
    real: Values
    """[sentences, target]; false for padding."""
    masked: "Values | None"
    """What `choose_masks` gave, or None if there is only one pass."""


class LossTerm(Settings, ABC):
    """Something added to the translation loss. Its fields are its keys under `objective`."""

    title: ClassVar[str] = ""
    """What a system's description calls it."""
    per: ClassVar[Literal["objects", "target"]] = "target"
    """Whether its labels have a number for each object, or for each target word."""

    @abstractmethod
    def is_on(self) -> bool:
        """Whether its settings ask for it."""

    @abstractmethod
    def value(self, passes: Passes, labels: Values) -> Values:
        """The weighted term, as [sentences].

        `labels` is [sentences, objects or target]. A term that has none gets `passes.real`.
        """

    def labels(self, paths: Paths) -> str | None:
        """The artifact with its labels, if it has any: each pair's id first, and its labels last.

        A word's label is shared equally among its subwords.
        """
        return None

    def masks_objects(self, updates: int) -> bool:
        """Whether, after so many updates, it needs the passes of Eq. 9 and 10. Its labels are d."""
        return False

    def too_late(self, updates: int) -> str | None:
        """Why it would never apply in a training of so many updates."""
        return None

    def averages_passes(self) -> bool:
        """Whether the translation loss is the mean of all passes, and not the first alone."""
        return False
