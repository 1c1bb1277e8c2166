"""Times a run that has nothing to do, on Multi30K with its photos and Entities.

Such a run looks at every file and job, but its time does not depend on what made them. So the table
is first built cheaply: from gold boxes, with a tiny ResNet and tiny networks. A run that has
to read every file again, as after a copy, would take longer with real features than it does here.
"""

import argparse
import json
import shutil
import time
from pathlib import Path
from statistics import median

from harness import GROUNDMT, run
from transformers import ConvNextImageProcessor, ResNetConfig, ResNetModel

CHEAP = {
    "corpus": "multi30k_photos",
    "detector": "boxes",
    "vision": {"resnet_model": "resnet", "resnet_size": 32},
    "network": {"embedding": 8, "hidden": 8},
    "training": {"epochs": 1},
    "search": {"beam": 1, "max_length": 5},
    "tuning": {"iterations": 0},
    "rescoring": {"nbest": 2},
}
REPEATS = 5


def idle_run(work):
    """CPU seconds and wall seconds."""
    started = time.monotonic()
    seconds = run(GROUNDMT, "run", cwd=work), time.monotonic() - started
    assert "Nothing to be done" in (work / "stderr.log").read_text()
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    arguments = parser.parse_args()
    work = arguments.work
    if not (work / "resnet").exists():
        shape = ResNetConfig(embedding_size=4, hidden_sizes=[8], depths=[1])
        ResNetModel(shape).save_pretrained(work / "resnet")
        ConvNextImageProcessor().save_pretrained(work / "resnet")
    (work / "config.yaml").write_text(json.dumps({**CHEAP, "data": str(arguments.data.resolve())}))
    run(GROUNDMT, "run", cwd=work)
    cpu, wall = map(median, zip(*(idle_run(work) for _ in range(REPEATS)), strict=True))
    shutil.rmtree(work / ".snakemake")  # So every file is read again, as after a copy.
    figures = {"cpu": cpu, "wall": wall, "cpu_after_copy": idle_run(work)[0]}
    print(json.dumps({name: round(seconds, 2) for name, seconds in figures.items()}))


if __name__ == "__main__":
    main()
