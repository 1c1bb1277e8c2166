"""The training loop. An epoch depends only on the seed, its number and the state before it,
so a run that resumes from a checkpoint ends with the same weights as an unbroken one.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field

import numpy as np
import torch
from torch import Tensor

from groundmt.checkpoints import Checkpoint
from groundmt.errors import InputError
from groundmt.neural.batches import Example, group_by_length, training_batch
from groundmt.neural.losses import batch_loss
from groundmt.neural.network import Network
from groundmt.progress import log, tracked
from groundmt.settings.stages import ObjectiveSettings, TrainingSettings


@dataclass
class History:
    updates: int = 0
    val_scores: list[float] = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    @property
    def epochs(self) -> int:
        return len(self.val_scores)

    @property
    def epochs_since_best(self) -> int:
        """A tie goes to the later epoch, since BLEU can stay at 0 while a model learns."""
        return int(np.argmax(self.val_scores[::-1])) if self.val_scores else 0


def learning_rate(done: float, settings: TrainingSettings) -> float:
    """The rate when a share `done` of the training is over."""
    if done < settings.warmup:
        return settings.learning_rate * done / settings.warmup
    return settings.learning_rate * (1 - done) / (1 - settings.warmup)


@dataclass
class Trainer:
    network: Network
    examples: Sequence[Example]
    objective: ObjectiveSettings
    settings: TrainingSettings
    seed: int

    def __post_init__(self) -> None:
        self._history = History()
        self._optimizer = torch.optim.AdamW(
            self.network.parameters(),
            betas=(0.9, 0.98),
            weight_decay=self.settings.weight_decay,
            fused=True,
        )

    def run(self, validate: Callable[[], float], checkpoint: Checkpoint) -> History:
        """Train, and leave the network with the weights for which `validate` was highest."""
        self._resume(checkpoint)
        history, settings = self._history, self.settings
        while history.epochs < settings.epochs and history.epochs_since_best < settings.patience:
            started = time.process_time()
            loss = self._train_epoch()
            history.val_scores.append(validate())
            if history.epochs_since_best == 0:
                weights = self.network.state_dict()
                history.best_weights = {name: value.clone() for name, value in weights.items()}
            self._save(checkpoint)
            log.info(
                "Epoch %d: loss %.3f, val BLEU %.2f (greedy), %.0f CPU s",
                *(history.epochs, loss, history.val_scores[-1], time.process_time() - started),
            )
        log.info("Keeping epoch %d", history.epochs - history.epochs_since_best)
        self.network.load_state_dict(history.best_weights)
        return history

    def _train_epoch(self) -> float:
        network, epoch = self.network.train(), self._history.epochs
        random = np.random.default_rng([self.seed, epoch])
        torch.manual_seed(int(random.integers(2**62)))
        lengths = [len(example.target) for example in self.examples]
        order = random.permutation(len(lengths)).tolist()
        batches = group_by_length(lengths, order, self.settings.batch_tokens)
        random.shuffle(batches)

        total = torch.zeros((), device=network.device)
        for number, indices in enumerate(tracked(batches, f"Epoch {epoch + 1}")):
            done = (epoch + (number + 0.5) / len(batches)) / self.settings.epochs
            self._optimizer.param_groups[0]["lr"] = learning_rate(done, self.settings)
            total += self._update([self.examples[index] for index in indices])
        if not total.isfinite():
            raise InputError("The loss is no longer finite. Lower `training.learning_rate`.")
        return float(total) / len(batches)

    def _update(self, examples: list[Example]) -> Tensor:
        batch = training_batch(examples, self.network.feature_width, self.network.device)
        loss = batch_loss(self.network, batch, self.objective, self._history.updates)
        self._optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), self.settings.clip)
        self._optimizer.step()
        self._history.updates += 1
        return loss.detach()

    def _save(self, checkpoint: Checkpoint) -> None:
        state = self.network.state_dict(), self._optimizer.state_dict(), asdict(self._history)
        with checkpoint.saving() as file:
            torch.save(state, file)

    def _resume(self, checkpoint: Checkpoint) -> None:
        if file := checkpoint.saved():
            weights, optimizer, history = torch.load(file, self.network.device, weights_only=True)
            self.network.load_state_dict(weights)
            self._optimizer.load_state_dict(optimizer)
            self._history = History(**history)
