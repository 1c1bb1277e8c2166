"""The OVC network (Eq. 1-6): a backbone's encoder, a fusion layer, and the backbone's decoder."""

from copy import deepcopy
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from groundmt.neural.backbones import BACKBONES
from groundmt.neural.backbones.base import Encoded
from groundmt.neural.batches import SourceBatch
from groundmt.neural.fusion import fusion_layer
from groundmt.neural.layers import SharedDropout, Standardizer, WordEmbedding, average
from groundmt.neural.output_layer import cross_entropy
from groundmt.neural.settings import NetworkSettings, Precision
from groundmt.neural.subwords import PAD, START
from groundmt.runtime.devices import compute_type


class Network(nn.Module):
    """Encodes a source with its objects, and scores a target given both.

    `feature_width` is that of an object's vector, or 0 for a text-only network.
    """

    def __init__(
        self,
        vocabulary: int,
        feature_width: int,
        settings: NetworkSettings,
        fusion_code: Path | None = None,
    ) -> None:
        super().__init__()
        self.feature_width, self.residual = feature_width, settings.residual
        self.removes_hidden_objects = settings.hard_masking == "remove"
        self.target_embedding = WordEmbedding(vocabulary, settings)
        self.source_embedding = (
            None if settings.shared_embeddings else WordEmbedding(vocabulary, settings)
        )
        self.output_bias = nn.Parameter(torch.zeros(vocabulary))
        encoder, decoder = BACKBONES[settings.backbone]
        self.encoder, self.decoder = encoder(settings), decoder(settings)
        self.fusion: nn.Module | None = None
        if feature_width:
            # With no bias, zeroing a projected object is the same as zeroing its features,
            # so all passes share one projection.
            self.projection = nn.Linear(feature_width, settings.embedding, bias=False)
            self.fusion = fusion_layer(settings, fusion_code)
            self.feature_dropout = SharedDropout(settings.feature_dropout)
        standardizes = feature_width and settings.standardize_features
        self.standardizer = Standardizer(feature_width) if standardizes else None

    @property
    def device(self) -> torch.device:
        """Where its weights are."""
        return self.output_bias.device

    def in_precision(self, precision: Precision) -> Self:
        """Itself, or a copy whose weights and activations are of another type."""
        dtype = compute_type(precision, self.device)
        return self if dtype == self.output_bias.dtype else deepcopy(self).to(dtype)

    def encode(self, source: SourceBatch, masked: Tensor | None = None) -> Encoded:
        """Encode the batch once for each pass of `masked`, [passes, sentences, objects]."""
        present = source.ids != PAD
        text = self.encoder((self.source_embedding or self.target_embedding)(source.ids), present)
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
        return Encoded(fused, present, average(fused if self.residual else fused + text, present))

    def forward(
        self,
        source: SourceBatch,
        target: Tensor,
        masked: Tensor | None = None,
        label_smoothing: float = 0.0,
    ) -> Tensor:
        """Each target token's cross-entropy, as [passes, sentences, target]; 0 for padding."""
        words = self.target_embedding(functional.pad(target[:, :-1], (1, 0), value=START))
        states = self.decoder(words, self.encode(source, masked))
        targets = target.repeat(len(states) // len(target), 1).flatten()
        weight, bias = self.target_embedding.weight, self.output_bias
        losses = cross_entropy(states.flatten(0, 1), weight, bias, targets, label_smoothing)
        return losses.view(-1, *target.shape) * (target != PAD)


def _not_hidden(source: SourceBatch) -> Tensor:
    """[sentences, objects]: those that hard masking has not zeroed, or all if it has left none.

    Early in training the objects are only noise, so attention may flee to a zeroed one. Once the
    softmax is saturated there, no gradient leads back.
    """
    visible = source.present & (source.features != 0).any(-1)
    return visible.where(visible.any(-1, keepdim=True), source.present)
