"""The paper's backbone: a bidirectional GRU, and two decoder GRUs with attention between them."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from groundmt.neural.affine import Affine, Layer
from groundmt.neural.backbone import Decoder, Encoded, Progress, TextEncoder
from groundmt.neural.layers import (
    RECURRENT_TEMPERATURE,
    Attention,
    SharedDropout,
    attend,
    padding_bias,
)
from groundmt.settings.stages import NetworkSettings


class GruWeights(nn.Module):
    """Apart from the update, so that all of a sentence's inputs can be projected at once."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.input = nn.Linear(width, 3 * hidden)
        self.state = nn.Linear(hidden, 3 * hidden)
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -(hidden**-0.5), hidden**-0.5)


def gru_update(from_input: Tensor, from_state: Tensor, state: Tensor) -> Tensor:
    """The two projections are [rows, 3 × hidden]: for reset, update and the new state."""
    input_gates, input_new = from_input.split(2 * state.shape[1], 1)
    state_gates, state_new = from_state.split(2 * state.shape[1], 1)
    reset, update = (input_gates + state_gates).sigmoid_().chunk(2, 1)
    new = (input_new + reset * state_new).tanh_()
    return torch.as_tensor(new + update * (state - new))


class GruEncoder(TextEncoder):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.word_dropout = SharedDropout(settings.embedding_dropout)
        self.rightward = GruWeights(settings.embedding, settings.hidden // 2)
        self.leftward = GruWeights(settings.embedding, settings.hidden // 2)
        self.norm = nn.LayerNorm(settings.hidden)

    def forward(self, words: Tensor, present: Tensor) -> Tensor:
        words = self.word_dropout(words).transpose(0, 1).contiguous()
        real = present.T[..., None].to(words.dtype)
        rightward = _read(self.rightward, words, real)
        leftward = _read(self.leftward, words.flip(0), real.flip(0)).flip(1)
        return torch.as_tensor(self.norm(torch.cat([rightward, leftward], -1)))


def _read(gru: GruWeights, words: Tensor, real: Tensor) -> Tensor:
    """[source, sentences, embedding] to [sentences, source, width]. Padding leaves a state of 0."""
    project = Affine.of(gru.state).unrolled(*words.shape[:2])
    states = [words.new_zeros(words.shape[1], gru.state.in_features)]
    for from_word, is_real in zip(gru.input(words), real, strict=True):
        states.append(gru_update(from_word, project(states[-1]), states[-1]) * is_real)
    return torch.stack(states[1:], 1)


class GruDecoder(Decoder):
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
        layers = [Affine.of(linear).unrolled(steps, rows) for linear in self._recurrent_layers()]
        layers += [affine.unrolled(steps, 1) for affine in memory.maps()]
        words = self.word_dropout(words)
        states, contexts = [], []
        for from_word in self.word_gru.input(words.transpose(0, 1).contiguous()):
            from_word = from_word.expand(passes, -1, -1).flatten(0, 1)
            state, context = self._advance(from_word, state, layers, rows)
            states.append(state)
            contexts.append(context)
        seen = torch.stack(states, 1), torch.stack(contexts, 1), words.repeat(passes, 1, 1)
        return torch.as_tensor(self.dropout(self.readout(torch.cat(seen, -1)), passes))

    def start(self, encoded: Encoded) -> Progress:
        """The state before Eq. 4 is SSV, squashed into a GRU's range."""
        bias = padding_bias(encoded.present, encoded.states)
        return Progress([encoded.summary.tanh()], [self.attention.remember(encoded.states, bias)])

    def step(self, word: Tensor, progress: Progress) -> tuple[Tensor, Progress]:
        (state,), (memory,) = progress
        layers: list[Layer] = [*self._recurrent_layers(), *memory.maps()]
        state, context = self._advance(self.word_gru.input(word), state, layers, len(memory.keys))
        return self.readout(torch.cat([state, context, word], -1)), Progress([state], [memory])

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
