"""Compares three ways to pick a training's epoch: by val BLEU, by val loss, and taking the last.

Multi30K's val is cut in two at random, many times. One half picks the epoch, and the other half
scores that epoch with the beam search of a test. No test set is read. Each finished training is
kept in the work folder, so the same command goes on after a break.
"""

import argparse
import json
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from harness import GROUNDMT, run
from neural_setup import run_like_a_job

from groundmt.corpus.pairs import read_given_pairs, references_of
from groundmt.corpus.text.tokens import to_text
from groundmt.neural.batches import Example, Source
from groundmt.neural.network import Network
from groundmt.neural.objectives import ObjectiveSettings
from groundmt.neural.search import forced_scores, search
from groundmt.neural.settings import NetworkSettings, SearchSettings, TrainingSettings
from groundmt.neural.subwords import Subwords
from groundmt.neural.training.loop import Trainer
from groundmt.scoring.scores import bleu_of, sentence_statistics
from groundmt.storage.checkpoints import Checkpoint
from groundmt.vision.store import BLANK


class Recipe(NamedTuple):
    pairs: int
    degraded: bool
    seeds: int
    network: dict
    training: dict


HALF_WIDTH = {"subwords": 4000, "embedding": 128, "hidden": 256}
QUICK = {"batch_tokens": 600, "learning_rate": 0.003}
RECIPES = {
    "table2_twin": Recipe(6236, True, 4, HALF_WIDTH, {**QUICK, "epochs": 18, "average": 3}),
    "overtrained": Recipe(2000, False, 3, HALF_WIDTH, {**QUICK, "epochs": 40}),
    "defaults": Recipe(3000, False, 3, {}, {}),
    "all_pairs": Recipe(29_000, False, 2, HALF_WIDTH, {"learning_rate": 0.003}),
}
HALVINGS = 200


def read_set(data, work, split, degraded):
    pairs = f"results/multi30k/en-de/pairs/{split}.parquet"
    masked = f"results/multi30k/entities/{split}/en.degraded.parquet"
    run(GROUNDMT, "run", pairs, masked, "--config", "corpus=multi30k", f"data={data}", cwd=work)
    return read_given_pairs(work / pairs, work / masked if degraded else None)


def train(recipe, seed, train_pairs, val, work):
    """For each epoch and val sentence: greedy BLEU's statistics, the loss, and the beam's."""
    shape = NetworkSettings(regions="none", **recipe.network)
    sides = (side for pair in train_pairs for side in (pair.source, pair.target))
    subwords, references = Subwords.learn(sides, shape.subwords), references_of(val)
    examples, val_examples = (
        [
            Example(Source(subwords.encode(p.source), BLANK.features), subwords.encode(p.target))
            for p in pairs
        ]
        for pairs in (train_pairs, val)
    )

    def statistics(network, beam):
        found = search(network, [each.source for each in val_examples], SearchSettings(beam=beam))
        texts = [to_text(subwords.decode(best.ids)) for best, *_ in found]
        return sentence_statistics(texts, references)

    networks, greedy, losses = [], [], []

    def validate(network):
        networks.append(deepcopy(network))
        greedy.append(statistics(network, beam=1))
        scores = forced_scores(network, val_examples, SearchSettings(length_penalty=0))
        losses.append([-score for score in scores])
        return 0.0  # The last epoch is kept, so this decides nothing.

    torch.manual_seed(seed)
    settings = TrainingSettings(**recipe.training)
    trainer = Trainer(
        Network(len(subwords), 0, shape), examples, ObjectiveSettings(), settings, seed
    )
    checkpoint = Checkpoint(work / "checkpoint", "only")
    checkpoint.discard()
    trainer.run(validate, checkpoint)
    greedy, losses = np.array(greedy), np.array(losses)
    picked = {e for half, _ in halvings(len(val)) for e in picks(greedy, losses, half).values()}
    beam = np.zeros_like(greedy)
    for epoch in picked:
        beam[epoch] = statistics(networks[epoch], SearchSettings().beam)
    return {"greedy": greedy, "losses": losses, "beam": beam}


def halvings(sentences):
    random = np.random.default_rng(0)
    return [np.array_split(random.permutation(sentences), 2) for _ in range(HALVINGS)]


def picks(greedy, losses, half):
    """The epoch that each rule keeps. As in training, a tie goes to the later one."""
    bleu = [bleu_of(sums) for sums in greedy[:, half].sum(1).tolist()]
    last = len(bleu) - 1
    return {
        "bleu": last - int(np.argmax(bleu[::-1])),
        "loss": int(losses[:, half].sum(1).argmin()),
        "last": last,
    }


def judge(runs):
    """For each rule, its mean BLEU on the other half, and the mean deviation between seeds."""
    scores = {"bleu": [], "loss": [], "last": []}
    for choosing, judging in halvings(runs[0]["losses"].shape[1]):
        picked = [picks(each["greedy"], each["losses"], choosing) for each in runs]
        for rule, own in scores.items():
            kept = (one["beam"][epochs[rule]] for one, epochs in zip(runs, picked, strict=True))
            own.append([bleu_of(each[judging].sum(0).tolist()) for each in kept])
    return {
        rule: np.round([np.mean(own), np.std(own, axis=1, ddof=1).mean()], 2).tolist()
        for rule, own in scores.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    arguments = parser.parse_args()
    run_like_a_job()
    data, work, figures = arguments.data.resolve(), arguments.work.resolve(), {}
    work.mkdir(parents=True, exist_ok=True)
    for name, recipe in RECIPES.items():
        train_pairs, val = (read_set(data, work, s, recipe.degraded) for s in ("train", "val"))
        files = [work / f"{name}.{seed}.npz" for seed in range(1, recipe.seeds + 1)]
        for seed, file in enumerate(files, 1):
            if not file.exists():
                np.savez(file, **train(recipe, seed, train_pairs[: recipe.pairs], val, work))
        figures[name] = judge([dict(np.load(file)) for file in files])
        print(name, figures[name], flush=True)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
