"""The interface of a backbone. In shapes, rows = passes × sentences, one pass after another."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from torch import Tensor, nn

from groundmt.neural.layers import AttentionMemory


class Encoded(NamedTuple):
    """A batch of sources after the encoder and the fusion layer."""

    states: Tensor
    """[rows, source, hidden]: what the decoder attends to."""
    present: Tensor
    """[rows, source]"""
    summary: Tensor
    """[rows, hidden]: SSV."""


class DecoderState(NamedTuple):
    """What a decoder keeps between two steps of a search."""

    past: list[Tensor]
    """The recurrent state or cache. Each is [sentences × k, ...], grouped by sentence."""
    source: list[AttentionMemory]
    """The projected source, with one row for each sentence, which its hypotheses share."""


class TextEncoder(nn.Module, ABC):
    """Reads the source words, before any picture is fused with them."""

    @abstractmethod
    def forward(self, words: Tensor, present: Tensor) -> Tensor:
        """Eq. 1: [sentences, source, embedding] to [sentences, source, hidden]."""


class Decoder(nn.Module, ABC):
    """From the embedding of each word to the vector that predicts the next."""

    @abstractmethod
    def forward(self, words: Tensor, encoded: Encoded) -> Tensor:
        """Teacher forcing: [sentences, target, embedding] to [rows, target, embedding]."""

    @abstractmethod
    def start(self, encoded: Encoded) -> DecoderState:
        """The state from which a search starts, with one hypothesis for each sentence."""

    @abstractmethod
    def step(self, word: Tensor, decoding: DecoderState) -> tuple[Tensor, DecoderState]:
        """Read one more word of each hypothesis: [sentences × k, embedding] in and out."""
