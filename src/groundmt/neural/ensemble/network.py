"""A network whose probability of each next word is the mean of its members'."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from groundmt.neural.base import Decoding, TranslationNetwork
from groundmt.neural.batches import SourceBatch


def log_of_mean(log_probs: Sequence[Tensor]) -> Tensor:
    """The log of the mean probability. Unlike `logsumexp`, it is exact for equal inputs."""
    stacked = torch.stack(list(log_probs))
    highest = stacked.amax(0).clamp(min=torch.finfo(stacked.dtype).min)
    return (stacked - highest).exp_().mean(0).log_().add_(highest)


class EnsembleNetwork(TranslationNetwork):
    """Networks with the same subwords. A text-only member ignores the others' picture."""

    def __init__(self, members: Sequence[TranslationNetwork]) -> None:
        super().__init__()
        self._members, self.members = list(members), nn.ModuleList(members)
        self.feature_width = max(member.feature_width for member in members)
        self.never_output = sorted({id for member in members for id in member.never_output})
        self.longest = min(filter(None, (member.longest for member in members)), default=None)

    def forward(
        self,
        source: SourceBatch,
        target: Tensor,
        masked: Tensor | None = None,
        label_smoothing: float = 0.0,
    ) -> Tensor:
        assert masked is None, "An ensemble is never trained."
        return -log_of_mean([-member(source, target) for member in self._members])

    def start(self, source: SourceBatch) -> Decoding:
        return _EnsembleDecoding([member.start(source) for member in self._members])


class _EnsembleDecoding(Decoding):
    def __init__(self, members: list[Decoding]) -> None:
        self._members = members

    def predict(self, words: Tensor, dtype: torch.dtype | None = None) -> Tensor:
        return log_of_mean([member.predict(words, dtype) for member in self._members])

    def keep(self, hypotheses: Tensor, sentences: Tensor | None = None) -> None:
        for member in self._members:
            member.keep(hypotheses, sentences)
