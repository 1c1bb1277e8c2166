"""The OVC network (Eq. 1-6): a GRU encoder, a fusion layer, and two decoder GRUs."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from groundmt.neural.batches import SourceBatch
from groundmt.neural.fusion import Fusion, ObjectAttention
from groundmt.neural.layers import Attention, Memory, SharedDropout
from groundmt.neural.subwords import PAD, START
from groundmt.settings.stages import NetworkSettings


class Encoded(NamedTuple):
    states: Tensor
    """[rows, source, hidden]: what the decoder attends to."""
    present: Tensor
    """[rows, source]"""
    summary: Tensor
    """[rows, hidden]: SSV."""


class WordEmbedding(nn.Module):
    """Small weights suit the tied output layer, so they are scaled up on the way in."""

    def __init__(self, vocabulary: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.scale = settings.embedding**0.5
        self.weight = nn.Parameter(torch.randn(vocabulary, settings.embedding) / self.scale)
        self.dropout = SharedDropout(settings.embedding_dropout)

    def forward(self, ids: Tensor, passes: int = 1) -> Tensor:
        return torch.as_tensor(
            self.dropout(functional.embedding(ids, self.weight) * self.scale, passes)
        )


class Encoder(nn.Module):
    def __init__(self, vocabulary: int, feature_width: int, settings: NetworkSettings) -> None:
        super().__init__()
        hidden = settings.hidden
        self.residual = settings.residual
        self.embedding = WordEmbedding(vocabulary, settings)
        self.gru = nn.GRU(settings.embedding, hidden // 2, batch_first=True, bidirectional=True)
        self.norm = nn.LayerNorm(hidden)
        self.dropout = SharedDropout(settings.state_dropout)
        self.fusion: Fusion | None = None
        if feature_width:
            # With no bias, zeroing a projected object is the same as zeroing its features,
            # so all passes share one projection.
            self.projection = nn.Linear(feature_width, settings.embedding, bias=False)
            self.fusion = ObjectAttention(hidden, settings.embedding, settings.heads, self.residual)

    def forward(self, source: SourceBatch, masked: Tensor | None = None) -> Encoded:
        """Encode the batch once for each pass of `masked`, [passes, sentences, objects].

        The rows of the result are the passes one after another.
        """
        present = source.ids != PAD
        text = self._annotate(source.ids, present)
        if self.fusion is None:
            return Encoded(self.dropout(text), present, _average(text, present))

        masked = torch.zeros_like(source.present)[None] if masked is None else masked
        passes = len(masked)
        regions = self.projection(
            functional.layer_norm(source.features, source.features.shape[-1:])
        )
        regions = (regions * ~masked[..., None]).flatten(0, 1)
        text, present = text.repeat(passes, 1, 1), present.repeat(passes, 1)
        fused = self.fusion(text, regions, source.present.repeat(passes, 1))
        # Eq. 3 is AP(VASR) + AP(H), and a residual has already added the two.
        summary = _average(fused if self.residual else fused + text, present)
        return Encoded(self.dropout(fused, passes), present, summary)

    def _annotate(self, ids: Tensor, present: Tensor) -> Tensor:
        """Eq. 1: [sentences, source] to [sentences, source, hidden]."""
        packed = pack_padded_sequence(
            self.embedding(ids), present.sum(1).cpu(), batch_first=True, enforce_sorted=False
        )
        states, _ = pad_packed_sequence(self.gru(packed)[0], batch_first=True)
        return torch.as_tensor(self.norm(states))


def _average(states: Tensor, present: Tensor) -> Tensor:
    return (states * present[..., None]).sum(1) / present.sum(1, keepdim=True)


class Decoder(nn.Module):
    def __init__(self, vocabulary: int, settings: NetworkSettings) -> None:
        super().__init__()
        embedding, hidden = settings.embedding, settings.hidden
        self.embedding = WordEmbedding(vocabulary, settings)
        self.word_gru = nn.GRUCell(embedding, hidden)
        self.attention = Attention(hidden, hidden, settings.heads)
        self.context_gru = nn.GRUCell(hidden, hidden)
        # The usual tanh here saturates at the rates that make training quick.
        self.readout = nn.Sequential(
            nn.Linear(2 * hidden + embedding, embedding), nn.LayerNorm(embedding)
        )
        self.dropout = SharedDropout(settings.state_dropout)
        self.output_bias = nn.Parameter(torch.zeros(vocabulary))

    def start(self, encoded: Encoded) -> tuple[Tensor, Memory]:
        """The state before Eq. 4, squashed into a GRU's range, and what to attend to."""
        return encoded.summary.tanh(), self.attention.remember(encoded.states, encoded.present)

    def step(self, word: Tensor, state: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """Eq. 4-6: from the last word's embedding and state to the next state and its context.

        All are [rows × k, width]: each row of memory serves k neighbouring hypotheses.
        """
        state = self.word_gru(word, state)
        context = self.attention(state.unflatten(0, (len(memory.keys), -1)), memory).flatten(0, 1)
        return self.context_gru(context, state), context

    def logits(self, word: Tensor, state: Tensor, context: Tensor, passes: int = 1) -> Tensor:
        """[rows, ..., width] each, to [rows, ..., vocabulary]. The weights are the embedding's."""
        readout = self.readout(torch.cat([state, context, word], -1))
        return functional.linear(
            self.dropout(readout, passes), self.embedding.weight, self.output_bias
        )


class Network(nn.Module):
    """`feature_width` is that of an object's vector, or 0 for a text-only network."""

    def __init__(self, vocabulary: int, feature_width: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.feature_width = feature_width
        self.encoder = Encoder(vocabulary, feature_width, settings)
        self.decoder = Decoder(vocabulary, settings)

    @property
    def device(self) -> torch.device:
        return self.decoder.output_bias.device

    def forward(
        self,
        source: SourceBatch,
        target: Tensor,
        masked: Tensor | None = None,
        label_smoothing: float = 0.0,
    ) -> Tensor:
        """Each target token's cross-entropy, as [passes, sentences, target]; 0 for padding."""
        passes = 1 if masked is None else len(masked)
        target = target.repeat(passes, 1)
        words = self.decoder.embedding(functional.pad(target[:, :-1], (1, 0), value=START), passes)
        state, memory = self.decoder.start(self.encoder(source, masked))
        states, contexts = [], []
        for word in words.unbind(1):
            state, context = self.decoder.step(word, state, memory)
            states.append(state)
            contexts.append(context)
        logits = self.decoder.logits(
            words, torch.stack(states, 1), torch.stack(contexts, 1), passes
        )
        losses = functional.cross_entropy(
            logits.flatten(0, 1),
            target.flatten(),
            reduction="none",
            ignore_index=PAD,
            label_smoothing=label_smoothing,
        )
        return losses.view(passes, -1, target.shape[1])
