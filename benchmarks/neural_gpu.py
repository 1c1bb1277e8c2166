"""The wall time of three epochs of OVC+L_m+L_v on all of Multi30K, on a GPU.

The features, d and q are seeded random numbers of the real shape. The time includes moving them to
the GPU, and a greedy translation of val and a checkpoint after each epoch.
"""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from neural_setup import (
    VOCABULARY,
    WIDTH,
    multi30k_examples,
    run_like_a_job,
    system_named,
    with_random_objects,
)

from groundmt.neural.network import Network
from groundmt.neural.search import search
from groundmt.neural.settings import SearchSettings
from groundmt.neural.training.loop import Trainer
from groundmt.storage.checkpoints import Checkpoint

EPOCHS = 3


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds multi30k/")
    data = parser.parse_args().data
    run_like_a_job()
    train, val = map(with_random_objects, multi30k_examples(data)[1:])
    system = system_named("ovc_lm_lv")
    settings = system.training.model_copy(update={"epochs": EPOCHS})

    def validate(network):
        search(network, [example.source for example in val], SearchSettings(beam=1))
        return 0.0

    def report(curve):
        loss = f", loss {curve[-1].loss:.3f}" if curve else ""
        print(f"Epoch {len(curve)}: {time.monotonic() - started:.1f} s{loss}", flush=True)

    started = time.monotonic()
    network = Network(VOCABULARY, WIDTH, system.network).cuda()
    with TemporaryDirectory() as scratch:
        trainer = Trainer(network, train, system.objective, settings, seed=1)
        trainer.run(validate, Checkpoint(Path(scratch), "state"), report)
    figures = {
        "gpu": torch.cuda.get_device_name(),
        "seconds": round(time.monotonic() - started, 1),
        "gpu_gigabytes": round(torch.cuda.max_memory_reserved() / 1e9, 1),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
