"""The paper's backbone: a bidirectional GRU, and two decoder GRUs with attention between them.

Each recurrence is written twice, over the same weights. A CPU is quickest with few, large matrix
products. A GPU is quickest with few kernels, so it gets PyTorch's fused ones.
"""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor, nn

from groundmt.neural.affine import Affine, Layer
from groundmt.neural.backbones.base import Decoder, DecoderState, Encoded, TextEncoder
from groundmt.neural.layers import (
    RECURRENT_TEMPERATURE,
    Attention,
    AttentionMemory,
    SharedDropout,
    attend,
    padding_bias,
)
from groundmt.neural.settings import NetworkSettings


class GruWeights(nn.Module):
    """A GRU's weights, kept apart from its update so that all inputs can be projected at once."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.input = nn.Linear(width, 3 * hidden)
        self.state = nn.Linear(hidden, 3 * hidden)
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -(hidden**-0.5), hidden**-0.5)

    def in_pytorchs_order(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The weights as PyTorch's fused GRU takes them."""
        return self.input.weight, self.state.weight, self.input.bias, self.state.bias


def gru_update(from_input: Tensor, from_state: Tensor, state: Tensor) -> Tensor:
    """A GRU's next state, from the projections of its input and of its state.

    Both are [rows, 3 × hidden]: for the reset gate, the update gate and the new state.
    """
    input_gates, input_new = from_input.split(2 * state.shape[1], 1)
    state_gates, state_new = from_state.split(2 * state.shape[1], 1)
    reset, update = (input_gates + state_gates).sigmoid_().chunk(2, 1)
    new = (input_new + reset * state_new).tanh_()
    return torch.as_tensor(new + update * (state - new))


class GruEncoder(TextEncoder):
    """A bidirectional GRU."""

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.word_dropout = SharedDropout(settings.embedding_dropout)
        self.rightward = GruWeights(settings.embedding, settings.hidden // 2)
        self.leftward = GruWeights(settings.embedding, settings.hidden // 2)
        self.norm = nn.LayerNorm(settings.hidden)

    def forward(self, words: Tensor, present: Tensor) -> Tensor:
        read = self._read_fused if words.is_cuda else self._read_unrolled
        return torch.as_tensor(self.norm(read(self.word_dropout(words), present)))

    def _read_unrolled(self, words: Tensor, present: Tensor) -> Tensor:
        words = words.transpose(0, 1).contiguous()
        real = present.T[..., None].to(words.dtype)
        rightward = _read(self.rightward, words, real)
        leftward = _read(self.leftward, words.flip(0), real.flip(0)).flip(1)
        return torch.cat([rightward, leftward], -1)

    def _read_fused(self, words: Tensor, present: Tensor) -> Tensor:
        """Read with cuDNN, reversing each sentence in place. Packing would sync with the CPU."""
        places = torch.arange(present.shape[1], device=present.device)
        mirrored = torch.where(present, present.sum(1, keepdim=True) - 1 - places, places)

        def reverse(values: Tensor) -> Tensor:
            return values.gather(1, mirrored[..., None].expand_as(values))

        rightward = _read_with_cudnn(self.rightward, words)
        leftward = reverse(_read_with_cudnn(self.leftward, reverse(words)))
        return torch.cat([rightward, leftward], -1) * present[..., None]


def _read_with_cudnn(gru: GruWeights, words: Tensor) -> Tensor:
    """[sentences, source, embedding] to [sentences, source, width], in one call."""
    weights = gru.in_pytorchs_order()
    # cuDNN wants the weights in one block, and not every version takes bfloat16.
    block = torch.cat([weight.flatten() for weight in weights]).float()
    parts = block.split([weight.numel() for weight in weights])
    states, _ = torch.gru(
        input=words.float(),
        hx=block.new_zeros(1, len(words), gru.state.in_features),
        params=[part.view_as(weight) for part, weight in zip(parts, weights, strict=True)],
        has_biases=True,
        num_layers=1,
        dropout=0.0,
        train=torch.is_grad_enabled(),
        bidirectional=False,
        batch_first=True,
    )
    return states.to(words.dtype)


def _read(gru: GruWeights, words: Tensor, real: Tensor) -> Tensor:
    """[source, sentences, embedding] to [sentences, source, width]. Padding leaves a state of 0."""
    project = Affine.of(gru.state).unrolled(*words.shape[:2])
    states = [words.new_zeros(words.shape[1], gru.state.in_features)]
    for from_word, is_real in zip(gru.input(words), real, strict=True):
        states.append(gru_update(from_word, project(states[-1]), states[-1]) * is_real)
    return torch.stack(states[1:], 1)


class GruDecoder(Decoder):
    """Eq. 4-6: a GRU reads the last word, attention the source, and a second GRU the context."""

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        embedding, hidden = settings.embedding, settings.hidden
        self.word_dropout = SharedDropout(settings.embedding_dropout)
        self.dropout = SharedDropout(settings.state_dropout)
        self.word_gru = GruWeights(embedding, hidden)
        self.attention = Attention(hidden, hidden, settings.heads, RECURRENT_TEMPERATURE)
        self.context_gru = GruWeights(hidden, hidden)
        # The usual tanh here saturates at the rates that make training quick.
        self.readout = nn.Sequential(
            nn.Linear(2 * hidden + embedding, embedding), nn.LayerNorm(embedding)
        )

    def forward(self, words: Tensor, encoded: Encoded) -> Tensor:
        rows, steps = len(encoded.states), words.shape[1]
        passes = rows // len(words)
        dropped = encoded._replace(states=self.dropout(encoded.states, passes))
        (state,), (memory,) = self.start(dropped)
        words = self.word_dropout(words)
        inputs = words.transpose(0, 1).contiguous()
        advance: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
        if words.is_cuda:
            advance = partial(self._advance_fused, memory=memory)
        else:
            layers = [Affine.of(each).unrolled(steps, rows) for each in self._recurrent_layers()]
            layers += [affine.unrolled(steps, 1) for affine in memory.maps()]
            advance = partial(self._advance, layers=layers, sentences=rows)
            inputs = self.word_gru.input(inputs)
        states, contexts = [], []
        for step_input in inputs:
            state, context = advance(step_input.expand(passes, -1, -1).flatten(0, 1), state)
            states.append(state)
            contexts.append(context)
        seen = torch.stack(states, 1), torch.stack(contexts, 1), words.repeat(passes, 1, 1)
        return torch.as_tensor(self.dropout(self.readout(torch.cat(seen, -1)), passes))

    def start(self, encoded: Encoded) -> DecoderState:
        """The state before Eq. 4, which is SSV squashed into a GRU's range."""
        bias = padding_bias(encoded.present, encoded.states)
        source = self.attention.remember(encoded.states, bias)
        return DecoderState([encoded.summary.tanh()], [source])

    def step(self, word: Tensor, decoding: DecoderState) -> tuple[Tensor, DecoderState]:
        (state,), (memory,) = decoding
        if word.is_cuda:
            state, context = self._advance_fused(word, state, memory)
        else:
            layers: list[Layer] = [*self._recurrent_layers(), *memory.maps()]
            from_word = self.word_gru.input(word)
            state, context = self._advance(from_word, state, layers, len(memory.keys))
        return self.readout(torch.cat([state, context, word], -1)), DecoderState([state], [memory])

    def _recurrent_layers(self) -> list[nn.Linear]:
        first, second = self.word_gru, self.context_gru
        return [first.state, self.attention.query, second.input, second.state]

    def _advance(
        self, from_word: Tensor, state: Tensor, layers: Sequence[Layer], sentences: int
    ) -> tuple[Tensor, Tensor]:
        """Eq. 4-6: the next state and its context, both [sentences × k, hidden]."""
        first_state, query, second_input, second_state, score, mix = layers
        state = gru_update(from_word, first_state(state), state)
        queries = query(state).unflatten(0, (sentences, -1))
        context = attend(queries, self.attention.heads, score, mix).flatten(0, 1)
        return gru_update(second_input(context), second_state(state), state), context

    def _advance_fused(
        self, word: Tensor, state: Tensor, memory: AttentionMemory
    ) -> tuple[Tensor, Tensor]:
        """Eq. 4-6 with PyTorch's fused kernels, from the word's embedding."""
        state = torch.gru_cell(word, state, *self.word_gru.in_pytorchs_order())
        queries = state.unflatten(0, (len(memory.keys), -1))
        context = self.attention(queries, memory).flatten(0, 1)
        return torch.gru_cell(context, state, *self.context_gru.in_pytorchs_order()), context
