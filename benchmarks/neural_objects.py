"""The memory and speed of training on all of Multi30K with objects.

The features, d and q are seeded random numbers of the real shape, so this learns nothing.
"""

import argparse
import json
import resource
from pathlib import Path

import numpy as np
from neural_setup import encoded_multi30k, run_like_a_job, system_named, tokens_per_second

from groundmt.artifacts import Objects
from groundmt.neural.batches import Example, Source
from groundmt.neural.network import Network
from groundmt.neural.training import Trainer
from groundmt.vision.store import spool_scenes

VOCABULARY, OBJECTS, WIDTH = 10_000, 20, 2048


def random_examples(pairs):
    random = np.random.default_rng(1)

    def picture(number):
        features = random.random(OBJECTS * WIDTH, np.float32).astype(np.float16)
        return Objects(str(number), ["object"] * OBJECTS, [], [], [], features)

    scenes = spool_scenes(map(picture, range(len(pairs))))
    return [
        Example(
            Source(source, scene.features),
            target,
            (random.random(OBJECTS) < 0.4).tolist(),
            random.dirichlet(np.ones(len(target))).tolist(),
        )
        for (source, target), scene in zip(pairs, scenes.values(), strict=True)
    ]


def speed(name, examples, *updates):
    system = system_named(name)
    network = Network(VOCABULARY, WIDTH, system.network)
    trainer = Trainer(network, examples, system.objective, system.training, seed=1)
    return tokens_per_second(trainer, examples, *updates)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds multi30k/")
    data = parser.parse_args().data
    run_like_a_job()
    examples = random_examples(encoded_multi30k(data, VOCABULARY)[0])
    plain, full = speed("ovc", examples, 40, 60), speed("ovc_lm_lv", examples, 40, None)
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"OVC: {plain:.0f} tokens/s. With L_m and L_v, over a whole epoch: {full:.0f}")
    print(json.dumps({"gigabytes": round(gigabytes, 2), "masking_cost": round(plain / full, 2)}))


if __name__ == "__main__":
    main()
