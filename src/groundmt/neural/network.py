"""The OVC network (Eq. 1-6): a backbone's encoder, a fusion layer, and the backbone's decoder."""

import math
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from groundmt.neural.backbones import BACKBONES
from groundmt.neural.backbones.base import DecoderState
from groundmt.neural.base import COLUMNS, Decoding, FusingNetwork
from groundmt.neural.batches import SourceBatch
from groundmt.neural.layers import WordEmbedding
from groundmt.neural.output_layer import cross_entropy, with_bias, with_constant
from groundmt.neural.settings import NetworkSettings
from groundmt.neural.subwords import PAD, START


class Network(FusingNetwork):
    """Encodes a source with its objects, and scores a target given both."""

    def __init__(
        self,
        vocabulary: int,
        feature_width: int,
        settings: NetworkSettings,
        fusion_code: Path | None = None,
        fades_in: bool = False,
    ) -> None:
        super().__init__()
        self.target_embedding = WordEmbedding(vocabulary, settings)
        self.source_embedding = (
            None if settings.shared_embeddings else WordEmbedding(vocabulary, settings)
        )
        self.output_bias = nn.Parameter(torch.zeros(vocabulary))
        encoder, decoder = BACKBONES[settings.backbone]
        self.encoder, self.decoder = encoder(settings), decoder(settings)
        self._add_picture_layers(feature_width, settings, fusion_code, fades_in)

    def read(self, ids: Tensor) -> Tensor:
        words = (self.source_embedding or self.target_embedding)(ids)
        return torch.as_tensor(self.encoder(words, ids != PAD))

    def forward(
        self,
        source: SourceBatch,
        target: Tensor,
        masked: Tensor | None = None,
        label_smoothing: float = 0.0,
    ) -> Tensor:
        return self._losses(self._states(source, target, masked)[None], target, label_smoothing)

    def r_drop_losses(
        self,
        source: SourceBatch,
        target: Tensor,
        masked: Tensor | None,
        label_smoothing: float,
        alpha: float,
    ) -> Tensor:
        runs = torch.stack([self._states(source, target, masked) for _ in range(2)])
        return self._losses(runs, target, label_smoothing, alpha)

    def _states(self, source: SourceBatch, target: Tensor, masked: Tensor | None) -> Tensor:
        words = self.target_embedding(functional.pad(target[:, :-1], (1, 0), value=START))
        return torch.as_tensor(self.decoder(words, self.encode(source, masked)))

    def _losses(self, runs: Tensor, target: Tensor, smoothing: float, alpha: float = 0) -> Tensor:
        """Each token's loss, from the decoder's states as [runs, rows, target, embedding]."""
        targets = target.repeat(runs.shape[1] // len(target), 1).flatten()
        weight, bias = self.target_embedding.weight, self.output_bias
        losses = cross_entropy(runs.flatten(1, 2), weight, bias, targets, smoothing, alpha)
        return losses.view(-1, *target.shape) * (target != PAD)

    def start(self, source: SourceBatch) -> Decoding:
        return _BackboneDecoding(self, source)


class _BackboneDecoding(Decoding):
    def __init__(self, network: Network, source: SourceBatch) -> None:
        self._network, self._state = network, network.decoder.start(network.encode(source))
        missing = -len(network.output_bias) % COLUMNS
        self._output = with_bias(
            functional.pad(network.target_embedding.weight, (0, 0, 0, missing)),
            functional.pad(network.output_bias, (0, missing), value=-math.inf),
        )

    def predict(self, words: Tensor, dtype: torch.dtype | None = None) -> Tensor:
        network = self._network
        states, self._state = network.decoder.step(network.target_embedding(words), self._state)
        return (with_constant(states) @ self._output.T).log_softmax(-1, dtype=dtype)

    def keep(self, hypotheses: Tensor, sentences: Tensor | None = None) -> None:
        past, source = self._state
        if sentences is not None:
            source = [memory.select(sentences) for memory in source]
        self._state = DecoderState([each.index_select(0, hypotheses) for each in past], source)
