"""A Transformer backbone (Vaswani et al. 2017), with layer normalisation before each block."""

from functools import partial

import torch
from torch import Tensor, nn

from groundmt.neural.backbones.base import Decoder, DecoderState, Encoded, TextEncoder
from groundmt.neural.layers import Attention, AttentionMemory, SharedDropout, padding_bias
from groundmt.neural.settings import NetworkSettings


def with_positions(words: Tensor, first: int = 0) -> Tensor:
    """Add sines and cosines of each position to [rows, length, width]."""
    _, length, width = words.shape
    positions = torch.arange(first, first + length, device=words.device)
    angles = positions[:, None] * 1e-4 ** (torch.arange(0, width, 2, device=words.device) / width)
    return words + torch.cat([angles.sin(), angles.cos()], -1).to(words.dtype)


class _Block(nn.Module):
    """The layer norm, output projection and residual around attention or a feed-forward layer."""

    def __init__(self, inner_width: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(settings.hidden)
        self.output = nn.Linear(inner_width, settings.hidden, bias=False)
        self.dropout = SharedDropout(settings.state_dropout)

    def _added(self, states: Tensor, inner: Tensor, passes: int) -> Tensor:
        return torch.as_tensor(states + self.dropout(self.output(inner), passes))


class _FeedForward(_Block):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__(settings.feed_forward, settings)
        self.input = nn.Linear(settings.hidden, settings.feed_forward)

    def forward(self, states: Tensor, passes: int = 1) -> Tensor:
        return self._added(states, self.input(self.norm(states)).relu(), passes)


class _AttentionBlock(_Block):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__(settings.hidden, settings)
        self.attention = Attention(settings.hidden, settings.hidden, settings.heads)
        self.weight_dropout = SharedDropout(settings.attention_dropout)

    def _attend(self, queries: Tensor, memory: AttentionMemory, passes: int) -> Tensor:
        drops = self.training and self.weight_dropout.dropped
        drop = partial(self.weight_dropout, passes=passes) if drops else None
        return torch.as_tensor(self.attention(queries, memory, drop))

    def to_source(self, states: Tensor, source: AttentionMemory, passes: int = 1) -> Tensor:
        return self._added(states, self._attend(self.norm(states), source, passes), passes)

    def to_itself(self, states: Tensor, bias: Tensor, passes: int = 1) -> Tensor:
        normed = self.norm(states)
        mixed = self._attend(normed, self.attention.remember(normed, bias), passes)
        return self._added(states, mixed, passes)

    def to_past(self, states: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        """Self-attend from one new position. `past` is [hypotheses, 2, heads, positions, width]."""
        normed, no_bias = self.norm(states), states.new_zeros(())
        new = torch.stack(self.attention.remember(normed, no_bias)[:2], 1)
        past = torch.cat([past, new], -2)
        mixed = self.attention(normed, AttentionMemory(past[:, 0], past[:, 1], no_bias))
        return self._added(states, mixed, 1), past


class _Layer(nn.Module):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.own = _AttentionBlock(settings)
        self.feed_forward = _FeedForward(settings)


class _DecoderLayer(_Layer):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__(settings)
        self.cross = _AttentionBlock(settings)


class TransformerEncoder(TextEncoder):
    """Layers of self-attention and feed-forward blocks."""

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.word_dropout = SharedDropout(settings.embedding_dropout)
        self._layers = [_Layer(settings) for _ in range(settings.layers)]
        self.layers = nn.ModuleList(self._layers)
        self.norm = nn.LayerNorm(settings.hidden)

    def forward(self, words: Tensor, present: Tensor) -> Tensor:
        states, bias = self.word_dropout(with_positions(words)), padding_bias(present, words)
        for layer in self._layers:
            states = layer.feed_forward(layer.own.to_itself(states, bias))
        return torch.as_tensor(self.norm(states))


class TransformerDecoder(Decoder):
    """Layers that attend to the words so far and to the source. They do not use SSV (Eq. 3)."""

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.word_dropout = SharedDropout(settings.embedding_dropout)
        self._layers = [_DecoderLayer(settings) for _ in range(settings.layers)]
        self.layers = nn.ModuleList(self._layers)
        self.norm = nn.LayerNorm(settings.hidden)

    def forward(self, words: Tensor, encoded: Encoded) -> Tensor:
        passes, length = len(encoded.states) // len(words), words.shape[1]
        states = self.word_dropout(with_positions(words)).repeat(passes, 1, 1)
        future = states.new_full((length, length), -torch.inf).triu(1)
        for layer, source in zip(self._layers, self.start(encoded).source, strict=True):
            states = layer.own.to_itself(states, future, passes)
            states = layer.cross.to_source(states, source, passes)
            states = layer.feed_forward(states, passes)
        return torch.as_tensor(self.norm(states))

    def start(self, encoded: Encoded) -> DecoderState:
        bias = padding_bias(encoded.present, encoded.states)
        source = [layer.cross.attention.remember(encoded.states, bias) for layer in self._layers]
        rows, heads, _, width = source[0].keys.shape
        return DecoderState([bias.new_empty(rows, 2, heads, 0, width)] * len(source), source)

    def step(self, word: Tensor, decoding: DecoderState) -> tuple[Tensor, DecoderState]:
        states, pasts = with_positions(word[:, None], decoding.past[0].shape[-2]), []
        for layer, past, source in zip(self._layers, *decoding, strict=True):
            states, past = layer.own.to_past(states, past)
            by_sentence = states.view(len(source.keys), -1, word.shape[1])
            states = layer.feed_forward(layer.cross.to_source(by_sentence, source)).view_as(states)
            pasts.append(past)
        return self.norm(states[:, 0]), DecoderState(pasts, decoding.source)
