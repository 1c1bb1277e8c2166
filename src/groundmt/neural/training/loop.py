"""The training loop. An epoch depends only on the seed, its number and the state before it,
so a run that resumes from a checkpoint ends with the same weights as an unbroken one.
"""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import vector_to_parameters

from groundmt.corpus.mixtures.weights import repeated
from groundmt.neural.base import TranslationNetwork
from groundmt.neural.batches import Example, ExampleBatcher, Groups, group_by_length
from groundmt.neural.objectives import ObjectiveSettings
from groundmt.neural.objectives.total import batch_loss
from groundmt.neural.search import forced_scores
from groundmt.neural.settings import SearchSettings, TrainingSettings
from groundmt.neural.training.optimizer import Optimizer
from groundmt.neural.training.subword_dropout import SubwordDropout
from groundmt.runtime import InputError, log, tracked
from groundmt.runtime.devices import random_state, restore_random_state
from groundmt.storage.checkpoints import Checkpoint
from groundmt.storage.schemas.results import Epoch

_PLATEAU_FACTOR = 0.2
_SECONDS_BETWEEN_SAVES = 600
"""Within an epoch. That of a pretrained model may take hours."""


@dataclass
class History:
    """What a training remembers of its epochs."""

    curve: list[Epoch] = field(default_factory=list)
    last_weights: list[Tensor] = field(default_factory=list)
    """The weights after each of the epochs that are averaged."""
    kept_weights: Tensor | None = None

    @property
    def waits(self) -> list[int]:
        """For each epoch, how many have passed since the best until then.

        A tie goes to the later epoch, since BLEU can stay at 0 while a model learns.
        """
        scores = [epoch.val_bleu for epoch in self.curve]
        return [int(np.argmax(scores[last::-1])) for last in range(len(scores))]


class PartOfEpoch(NamedTuple):
    """How far an epoch has got."""

    batches: int = 0
    loss: float = 0.0
    """The sum of those batches' losses."""
    seconds: float = 0.0
    harm: Sequence[Sequence[float]] = ((0.0, 0.0), (0.0, 0.0))
    """The sums of `total.masking_harm`."""


def learning_rate(done: float, waits: Sequence[int], settings: TrainingSettings) -> float:
    """The rate when a share `done` of the training is over."""
    if done < settings.warmup:
        return settings.learning_rate * done / settings.warmup
    if settings.schedule == "inverse_sqrt":
        return settings.learning_rate * math.sqrt(settings.warmup / done)
    if settings.schedule == "plateau":
        plateaus = sum(wait > 0 and wait % settings.plateau == 0 for wait in waits)
        return settings.learning_rate * _PLATEAU_FACTOR**plateaus
    return settings.learning_rate * (1 - done) / (1 - settings.warmup)


class Trainer:
    """Trains one network on its examples, an epoch at a time.

    `weights` says how often an epoch has each example; else it has each once. `subword_dropout`
    cuts them anew for each epoch.
    """

    def __init__(
        self,
        network: TranslationNetwork,
        examples: Sequence[Example],
        objective: ObjectiveSettings,
        settings: TrainingSettings,
        seed: int,
        val: Sequence[Example] = (),
        weights: Sequence[float] | None = None,
        subword_dropout: SubwordDropout | None = None,
    ) -> None:
        self._weights = np.ones(len(examples)) if weights is None else np.array(weights)
        self._network, self._objective, self._settings = network, objective, settings
        self._seed, self._history, self._updates, self._val = seed, History(), 0, val
        self._uncut, self._subword_dropout = examples, subword_dropout
        self._examples = ExampleBatcher(examples, network.feature_width, network.device)
        self._optimizer, self._part = Optimizer(network, settings), PartOfEpoch()

    def run(
        self,
        validate: Callable[[TranslationNetwork], float],
        checkpoint: Checkpoint,
        report: Callable[[list[Epoch]], None] = lambda _: None,
    ) -> Epoch:
        """Train, and leave the network with the weights of the epoch that is kept and returned."""
        dropout = self._resume(checkpoint)
        history, settings = self._history, self._settings
        report(history.curve)
        while len(history.curve) < settings.epochs and settings.stops_after not in history.waits:
            number, started = len(history.curve) + 1, time.process_time() - self._part.seconds
            groups = self.epoch_groups()
            if number == 1 and (problem := self._too_late(settings.epochs * len(groups))):
                raise InputError(f"This training makes {problem}.")
            if self._part.batches:
                restore_random_state(dropout, self._network.device)
            loss, rate, harm = self.train_on(groups, checkpoint)
            score, val_loss, weights = self._validate_average(validate)
            seconds = time.process_time() - started
            point = Epoch(number, self._updates, rate, loss, score, seconds, val_loss, *harm)
            history.curve.append(point)
            if history.waits[-1] == 0 or not settings.keeps_best:
                history.kept_weights = weights
            self._save(checkpoint)
            log.info("Epoch %d: loss %.3f, val BLEU %.2f, %.0f CPU s", number, loss, score, seconds)
            report(history.curve)
        kept = history.curve[-1 - history.waits[-1] if settings.keeps_best else -1]
        log.info("Keeping epoch %d", kept.epoch)
        if problem := self._too_late(kept.updates):
            raise InputError(f"The epoch that is kept, {kept.epoch}, ends after {problem}.")
        assert history.kept_weights is not None
        vector_to_parameters(history.kept_weights, self._network.trained_parameters())
        return kept

    def _too_late(self, updates: int) -> str | None:
        """Why a loss term would not apply within so many updates."""
        problems = filter(
            None, (term.too_late(updates) for term in self._objective.terms().values())
        )
        return next((f"{updates:,} updates, but {problem}" for problem in problems), None)

    def epoch_groups(self) -> Groups:
        """The next epoch's batches. This seeds its dropout too."""
        random = np.random.default_rng([self._seed, len(self._history.curve)])
        torch.manual_seed(int(random.integers(2**62)))
        if self._subword_dropout:
            self._examples.resegment([self._subword_dropout(each, random) for each in self._uncut])
        lengths, size = self._examples.lengths, self._settings.batch_sentences
        order = random.permutation(repeated(self._weights, random)).tolist()
        if size:
            order.sort(key=lengths.__getitem__)
            groups = [order[start : start + size] for start in range(0, len(order), size)]
        else:
            groups = group_by_length(lengths, order, self._settings.batch_tokens)
        random.shuffle(groups)
        return groups

    def train_on(
        self, groups: Groups, checkpoint: Checkpoint | None = None
    ) -> tuple[float, float, list[float | None]]:
        """Make an update for each group that is left.

        Returns the mean loss, the last rate, and the means of L_r - L_o and of L_ir - L_o.
        """
        network, settings = self._optimizer.working.train(), self._settings
        epoch, waits = len(self._history.curve), self._history.waits
        first, before, seconds, harm_before = self._part
        harm = torch.tensor(harm_before, device=network.device)
        total, rate = torch.full((), before, device=network.device), 0.0
        started, saved = time.process_time() - seconds, time.monotonic()
        task = f"Epoch {epoch + 1} of {settings.epochs}"
        if epoch:
            task += f", val BLEU {self._history.curve[-1].val_bleu:.1f}"
        part = epoch + 1, settings.epochs
        batches = tracked(self._examples.batches(groups[first:]), task, len(groups) - first, part)
        for number, batch in enumerate(batches, first):
            if checkpoint and time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                seconds = time.process_time() - started
                self._part = PartOfEpoch(number, float(total), seconds, harm.tolist())
                self._save(checkpoint)
                saved = time.monotonic()
            done = (epoch + (number + 0.5) / len(groups)) / settings.epochs
            rate = learning_rate(done, waits, settings)
            loss = batch_loss(network, batch, self._objective, self._updates, harm)
            self._optimizer.step(loss, rate)
            self._updates += 1
            total += loss.detach()
        self._part = PartOfEpoch()
        if not math.isfinite(mean_loss := float(total) / len(groups)):
            raise InputError("The loss is no longer finite. Lower `training.learning_rate`.")
        means = [cost / count if count else None for cost, count in harm.T.tolist()]
        return mean_loss, rate, means

    def _validate_average(
        self, validate: Callable[[TranslationNetwork], float]
    ) -> tuple[float, float | None, Tensor]:
        """The val score and val loss of the last epochs' mean weights, and those weights."""
        last = self._history.last_weights
        last[:] = [*last, self._optimizer.weights.clone()][-self._settings.average :]
        average = sum(last[1:], last[0]) / len(last)
        self._optimizer.set_weights(average)
        score, loss = validate(self._optimizer.working), self._val_loss() if self._val else None
        self._optimizer.set_weights(last[-1])
        return score, loss, average

    def _val_loss(self) -> float:
        whole = SearchSettings(length_penalty=0)
        log_probability = sum(forced_scores(self._optimizer.working, self._val, whole))
        return -log_probability / sum(len(example.target) for example in self._val)

    def _save(self, checkpoint: Checkpoint) -> None:
        history, optimizer = self._history, self._optimizer
        state = {
            "curve": [tuple(epoch) for epoch in history.curve],
            "weights": [optimizer.weights, *history.last_weights],
            "best": history.kept_weights,
            "optimizer": optimizer.state_dict(),
            "updates": self._updates,
            "part": tuple(self._part),
            "dropout": random_state(self._network.device) if self._part.batches else {},
        }
        with checkpoint.saving() as file:
            torch.save(state, file)

    def _resume(self, checkpoint: Checkpoint) -> dict[str, Tensor]:
        """Take up what was saved, if anything. Returns the random state of an epoch under way."""
        if not (file := checkpoint.saved()):
            return {}
        # The run may have begun on another device.
        state, device = torch.load(file, "cpu", weights_only=True), self._network.device
        weights, *last = (each.to(device) for each in state["weights"])
        best = state["best"].to(device) if state["curve"] else None
        self._history = History([Epoch(*epoch) for epoch in state["curve"]], last, best)
        self._updates, self._part = state["updates"], PartOfEpoch(*state["part"])
        self._optimizer.set_weights(weights)
        self._optimizer.load_state_dict(state["optimizer"])
        return dict(state["dropout"])
