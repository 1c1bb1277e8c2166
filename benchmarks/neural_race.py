"""The CPU time in which groundmt's Transformer reaches the val BLEU of JoeyNMT's.

Both train in float32 on one thread, with the same shape, subwords, batches and recipe.
JoeyNMT trains for some epochs, and its best greedy BLEU is the goal. We then train until an epoch
ends above that: with its optimiser, and with Muon. Nobody's time includes validation.

JoeyNMT gets first weights like ours, since with its own it needs about twice the epochs. It also
gets the allocator settings of our jobs.
"""

import argparse
import json
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from joey_peer import run_joey
from neural_setup import VOCABULARY, multi30k_examples, run_like_a_job

from groundmt.corpus.text.tokens import to_text
from groundmt.neural.network import Network
from groundmt.neural.objectives import ObjectiveSettings
from groundmt.neural.search import search
from groundmt.neural.settings import NetworkSettings, SearchSettings, TrainingSettings
from groundmt.neural.training.loop import Trainer
from groundmt.scoring.scores import corpus_score
from groundmt.storage.checkpoints import Checkpoint

SHAPE = NetworkSettings(
    backbone="transformer", embedding=128, hidden=128, shared_embeddings=True, regions="none"
)
RECIPE = TrainingSettings(
    epochs=40, batch_tokens=1500, learning_rate=0.005, schedule="inverse_sqrt", precision="float32"
)


class GoalReachedError(Exception):
    """Ends a training."""


class Race:
    def __init__(self, data):
        self.subwords, self.train, val = multi30k_examples(data)
        self.val = sorted(val, key=lambda example: len(example.source.ids))

    def bleu(self, translations):
        found = [to_text(self.subwords.decode(ids)) for ids in translations]
        wanted = [[to_text(self.subwords.decode(example.target))] for example in self.val]
        return corpus_score("bleu", found, wanted).value

    def trainer(self, optimizer="adam", seed=1):
        torch.manual_seed(seed)
        network = Network(VOCABULARY, 0, SHAPE)
        settings = RECIPE.model_copy(update={"optimizer": optimizer})
        return network, Trainer(network, self.train, ObjectiveSettings(), settings, seed)

    def joeys_curve(self, python, epochs):
        """The CPU seconds and the val BLEU of each epoch."""
        rounds = [self.trainer(seed=seed)[1].epoch_groups() for seed in range(epochs)]
        training = {
            "learning_rate": RECIPE.learning_rate,
            "learning_rate_warmup": round(RECIPE.warmup * RECIPE.epochs * len(rounds[0])),
            "weight_decay": RECIPE.weight_decay,
        }
        testing = {"beam_size": 1, "max_output_length": -1}
        plan = {"rounds": rounds, "searches": epochs, "training": training, "testing": testing}
        given = python, self.trainer()[0], self.train, self.val
        return [
            (each["seconds"], self.bleu(map(ids_in, each["translations"])))
            for each in run_joey(*given, backbone="transformer", **plan)
        ]

    def our_curve(self, optimizer, goal):
        """The same, until an epoch reaches the goal."""
        curve, started = [], time.process_time()

        def validate(network):
            nonlocal started
            seconds, sources = time.process_time() - started, [each.source for each in self.val]
            found = search(network, sources, SearchSettings(beam=1))
            curve.append((seconds, self.bleu(best.ids for (best,) in found)))
            if curve[-1][1] >= goal:
                raise GoalReachedError
            started = time.process_time()
            return curve[-1][1]

        with TemporaryDirectory() as scratch, suppress(GoalReachedError):
            self.trainer(optimizer)[1].run(validate, Checkpoint(Path(scratch), "race"))
        return curve


def ids_in(line):
    return [int(word) for word in line.split() if word.isdigit()]


def report(name, curve):
    """Print a curve up to its best epoch, and return that epoch's BLEU."""
    best = max(bleu for _, bleu in curve)
    epochs = 1 + [bleu for _, bleu in curve].index(best)
    seconds = round(sum(seconds for seconds, _ in curve[:epochs]))
    bleus = [round(bleu, 2) for _, bleu in curve]
    print(json.dumps({"system": name, "epochs": epochs, "seconds": seconds, "bleu": bleus}))
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds multi30k/")
    parser.add_argument("--joey", type=Path, help="a Python that has JoeyNMT; else it is installed")
    parser.add_argument("--epochs", type=int, default=8, help="JoeyNMT's")
    options = parser.parse_args()
    run_like_a_job()
    race = Race(options.data)
    goal = report("JoeyNMT", race.joeys_curve(options.joey, options.epochs))
    for optimizer in ("adam", "muon"):
        report(f"groundmt with {optimizer}", race.our_curve(optimizer, goal))


if __name__ == "__main__":
    main()
