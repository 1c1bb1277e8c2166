"""What the search and the losses ask of a network: our own, a pretrained one, or an ensemble."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from groundmt.neural.backbones.base import Encoded
from groundmt.neural.batches import SourceBatch
from groundmt.neural.fusion import fusion_layer
from groundmt.neural.layers import SharedDropout, Standardizer, average
from groundmt.neural.settings import NetworkSettings, Precision
from groundmt.neural.subwords import NEVER_OUTPUT, PAD
from groundmt.runtime.devices import compute_type

COLUMNS = 128
"""The search lays the vocabulary out in rows of this length."""


class Decoding(ABC):
    """A batch's hypotheses, read a word at a time. At first each sentence has one, of no words."""

    @abstractmethod
    def predict(self, words: Tensor, dtype: torch.dtype | None = None) -> Tensor:
        """Read each hypothesis's last word, or START, and give the next one's log probabilities.

        They are [hypotheses, vocabulary], padded with minus infinity to a multiple of `COLUMNS`.
        """

    @abstractmethod
    def keep(self, hypotheses: Tensor, sentences: Tensor | None = None) -> None:
        """Continue with only these hypotheses, the same number for each remaining sentence."""


class TranslationNetwork(nn.Module, ABC):
    """Gives probabilities to the translations of a source and its picture."""

    feature_width: int
    """The width of an object's feature vector, or 0 for a text-only network."""
    never_output: Sequence[int] = NEVER_OUTPUT
    longest: int | None = None
    """The most subwords in a translation, if the network has a limited number of positions."""

    @property
    def device(self) -> torch.device:
        """The device that holds the weights."""
        return next(self.parameters()).device

    def in_precision(self, precision: Precision) -> Self:
        """This network if it already has that precision, or else a converted copy."""
        dtype = compute_type(precision, self.device)
        return self if dtype == next(self.parameters()).dtype else deepcopy(self).to(dtype)

    def trained_parameters(self) -> list[nn.Parameter]:
        """The parameters that are not frozen."""
        return [parameter for parameter in self.parameters() if parameter.requires_grad]

    @abstractmethod
    def forward(
        self,
        source: SourceBatch,
        target: Tensor,
        masked: Tensor | None = None,
        label_smoothing: float = 0.0,
    ) -> Tensor:
        """Each target token's cross-entropy, as [passes, sentences, target]; 0 for padding."""

    @abstractmethod
    def start(self, source: SourceBatch) -> Decoding:
        """Encode a batch, to translate it a word at a time."""


class FusingNetwork(TranslationNetwork):
    """A network whose source states may be fused with a picture (Eq. 1-3)."""

    def _add_picture_layers(
        self, feature_width: int, settings: NetworkSettings, code: Path | None, fades_in: bool
    ) -> None:
        """Add the projection and fusion layers. With `fades_in`, their gate starts at zero."""
        self.feature_width, self.residual = feature_width, settings.residual
        self.removes_hidden_objects = settings.hard_masking == "remove"
        self.fusion: nn.Module | None = None
        if feature_width:
            # With no bias, zeroing a projected object is the same as zeroing its features,
            # so all passes share one projection.
            self.projection = nn.Linear(feature_width, settings.embedding, bias=False)
            self.fusion = fusion_layer(settings, code)
            self.feature_dropout = SharedDropout(settings.feature_dropout)
        standardizes = feature_width and settings.standardize_features
        self.standardizer = Standardizer(feature_width) if standardizes else None
        self.opening = nn.Parameter(torch.zeros(settings.hidden)) if fades_in else None

    @abstractmethod
    def read(self, ids: Tensor) -> Tensor:
        """Eq. 1: H, from [sentences, source] to [sentences, source, hidden]."""

    @abstractmethod
    def r_drop_losses(
        self,
        source: SourceBatch,
        target: Tensor,
        masked: Tensor | None,
        label_smoothing: float,
        alpha: float,
    ) -> Tensor:
        """The mean of two runs of `forward`, plus α/4 times their symmetric KL divergence."""

    def stored_weights(self) -> dict[str, Tensor]:
        """The weights that a model folder's own file holds."""
        return self.state_dict()

    def save_backbone(self, folder: Path) -> None:
        """Write the weights that `stored_weights` leaves out, if there are any."""

    def encode(self, source: SourceBatch, masked: Tensor | None = None) -> Encoded:
        """Encode the batch once for each pass of `masked`, [passes, sentences, objects]."""
        text, present = self.read(source.ids), source.ids != PAD
        if self.fusion is None:
            return Encoded(text, present, average(text, present))

        masked = torch.zeros_like(source.present)[None] if masked is None else masked
        passes = len(masked)
        features = self.standardizer(source.features) if self.standardizer else source.features
        features = functional.layer_norm(features.to(text.dtype), [self.feature_width])
        features = self.feature_dropout(features)
        regions = (self.projection(features) * ~masked[..., None]).flatten(0, 1)
        text, present = text.repeat(passes, 1, 1), present.repeat(passes, 1)
        objects = _not_hidden(source) if self.removes_hidden_objects else source.present
        fused = self.fusion(text, regions, objects.repeat(passes, 1))
        # Eq. 3 is AP(VASR) + AP(H), and a residual has already added the two.
        both = fused if self.residual else fused + text
        if self.opening is not None:
            fused, both = text.lerp(fused, self.opening), text.lerp(both, self.opening)
        return Encoded(fused, present, average(both, present))


def _not_hidden(source: SourceBatch) -> Tensor:
    """The objects that hard masking has not zeroed, [sentences, objects]; all, if none is left.

    Early in training the objects are only noise, so attention may settle on a zeroed one. Once the
    softmax saturates there, no gradient moves it back.
    """
    visible = source.present & (source.features != 0).any(-1)
    return visible.where(visible.any(-1, keepdim=True), source.present)
