"""The filler's network. A word's score is what the text says of it, plus what the picture says."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from groundmt.filling.picture import PictureScorer
from groundmt.filling.settings import FillerShape

STATE_WIDTH = 256


class FillerNetwork(nn.Module):
    """Reads a degraded sentence in both directions, and scores each word for each of its masks."""

    def __init__(self, known: int, candidates: int, shape: FillerShape) -> None:
        super().__init__()
        self.embedding = nn.Embedding(known, shape.embedding)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.reader = nn.LSTM(shape.embedding, shape.hidden, batch_first=True, bidirectional=True)
        self.state = nn.Linear(4 * shape.hidden, STATE_WIDTH)
        self.output = nn.Linear(STATE_WIDTH, candidates)
        self.dropout = nn.Dropout(shape.dropout)
        self.picture: PictureScorer | None = None

    def forward(self, ids: Tensor, masked: Tensor, views: Tensor | None = None) -> Tensor:
        """Each candidate's score for each mask, [masks, candidates], in reading order.

        `ids` and `masked` are [sentences, words], and `views` is [sentences, views, width].
        """
        read, _ = self.reader(self.dropout(self.embedding(ids)))
        sentences, places = masked.nonzero(as_tuple=True)
        around = torch.cat([read[sentences, places], read.mean(1)[sentences]], -1)
        states = self.dropout(functional.gelu(self.state(self.dropout(around))))
        if self.picture is None or views is None:
            return torch.as_tensor(self.output(states))
        looks = self.picture.look(states, sentences, views)
        scores: Tensor = self.output(states + self.picture.hint(states, looks))
        return scores + self.picture.match(states, looks)
