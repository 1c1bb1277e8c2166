"""What the neural benchmarks share: Multi30K as subwords, and the conditions of a workflow job."""

import os
import sys
import time

import numpy as np
import torch
import yaml
from harness import PROJECT

from groundmt.config.layers import Config
from groundmt.neural.batches import Example, Source
from groundmt.neural.subwords import Subwords
from groundmt.pipeline.bridge.wiring import JOB_ENVIRONMENT
from groundmt.storage.files import read_lines
from groundmt.storage.schemas.pictures import Objects
from groundmt.vision.store import BLANK, spool_scenes

VOCABULARY, OBJECTS, WIDTH = 10_000, 20, 2048


def run_like_a_job():
    """The allocator reads its settings when a process starts, so this starts it again."""
    if not JOB_ENVIRONMENT.items() <= os.environ.items():
        os.execve(sys.executable, sys.orig_argv, {**os.environ, **JOB_ENVIRONMENT})
    torch.set_num_threads(1)


def system_named(name):
    config = yaml.safe_load((PROJECT / "config.yaml").read_text(encoding="utf-8"))
    return Config.parse({**config, "corpus": "multi30k"}).resolved_system(name)


def multi30k_examples(data):
    """The subwords, and the En-De pairs of train and of val with no pictures."""
    folder = data / "multi30k/data/task1/tok"
    text = [
        [
            [line.split() for line in read_lines(folder / f"{split}.lc.norm.tok.{lang}")]
            for lang in ("en", "de")
        ]
        for split in ("train", "val")
    ]
    subwords = Subwords.learn(text[0][0] + text[0][1], VOCABULARY)

    def example(source, target):
        return Example(Source(subwords.encode(source), BLANK.features), subwords.encode(target))

    return subwords, *(list(map(example, *split)) for split in text)


def with_random_objects(examples):
    """Examples whose features, d and q are seeded random numbers of the real shape."""
    random = np.random.default_rng(1)

    def picture(number):
        features = random.random(OBJECTS * WIDTH, np.float32).astype(np.float16)
        return Objects(str(number), ["object"] * OBJECTS, [], [], [], features)

    scenes = spool_scenes(map(picture, range(len(examples))))
    return [
        Example(
            Source(source.ids, scene.features),
            target,
            {
                "l_m": (random.random(OBJECTS) < 0.4).tolist(),
                "l_v": random.dirichlet(np.ones(len(target))).tolist(),
            },
        )
        for (source, target, _), scene in zip(examples, scenes.values(), strict=True)
    ]


def target_subwords(examples, groups):
    return sum(len(examples[index].target) for group in groups for index in group)


def tokens_per_second(trainer, examples, warm_up, updates):
    """Real target subwords for each CPU second, over the first updates of an epoch."""
    groups = trainer.epoch_groups()
    trainer.train_on(groups[:warm_up])
    timed, started = groups[warm_up:][:updates], time.process_time()
    trainer.train_on(timed)
    return target_subwords(examples, timed) / (time.process_time() - started)
