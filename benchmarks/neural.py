"""Trains and searches with groundmt and with JoeyNMT, one after the other, on one CPU thread.

Both get the same subwords, models of the same size, and the same mean number of sentences in an
update. For the search both are untrained and may not stop, so they take equally many steps.
The last line has our speed over JoeyNMT's; `beam` is the lower ratio of the two backbones.
"""

import argparse
import json
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import torch
from harness import run
from neural_setup import (
    VOCABULARY,
    encoded_multi30k,
    run_like_a_job,
    system_named,
    tokens_per_second,
)

from groundmt.neural.batches import Example, Source
from groundmt.neural.network import Network
from groundmt.neural.search import search
from groundmt.neural.settings import SearchSettings
from groundmt.neural.subwords import END
from groundmt.neural.training.loop import Trainer
from groundmt.storage.files import read_lines, write_lines
from groundmt.vision.store import BLANK

SYSTEMS = {"gru": "ovc_t", "transformer": "ovc_t_transformer"}
BEAM, SEARCHED = 5, 500


def install_joey(folder):
    """Its environment sees ours behind its own packages, so that both use the same PyTorch."""
    venv.create(folder, with_pip=True, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "shared.pth").write_text(sysconfig.get_path("purelib"))
    wanted = ["joeynmt==2.3.0", "importlib-metadata"]
    python = folder / "bin/python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", *wanted], check=True)
    return python


def write_subwords(folder, train, test):
    write_lines(folder / "vocabulary", map(str, range(END + 1, VOCABULARY)))
    for name, pairs in (("train", train), ("test", test)):
        for side, lang in enumerate(("en", "de")):
            lines = (" ".join(map(str, pair[side][:-1])) for pair in pairs)
            write_lines(folder / f"{name}.{lang}", lines)


def measure_groundmt(system, precision, train, test, length):
    torch.manual_seed(1)
    network = Network(VOCABULARY, 0, system.network)
    examples = [Example(Source(source, BLANK.features), target) for source, target in train]
    settings = system.training.model_copy(update={"precision": precision})

    endless = Network(VOCABULARY, 0, system.network).in_precision(precision)
    endless.output_bias.data[END] = -30
    sources, started = [Source(ids, BLANK.features) for ids, _ in test], time.process_time()
    found = search(endless, sources, SearchSettings(beam=BEAM, max_length=length))
    seconds = time.process_time() - started
    assert {len(best.ids) + 1 for best, *_ in found} == {length}

    trainer = Trainer(network, examples, system.objective, settings, seed=1)
    updates = (60, 60) if precision == "auto" else (10, 20)
    return {
        "size": sum(parameter.numel() for parameter in network.parameters()),
        "train": tokens_per_second(trainer, examples, *updates),
        "search": seconds,
        "sentences": round(mean(map(len, trainer.epoch_groups()))),
    }


def measure_joey(python, folder, **plan):
    script, plan = Path(__file__).with_name("joey.py"), {**plan, "warm_up": 4, "updates": 20}
    run(python, script, json.dumps(plan), cwd=folder, stdout=folder / "figures")
    return json.loads(read_lines(folder / "figures")[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds multi30k/")
    parser.add_argument("--joey", type=Path, help="a Python that has JoeyNMT; else it is installed")
    options = parser.parse_args()
    run_like_a_job()
    train, val = encoded_multi30k(options.data)
    test, length = val[:SEARCHED], round(mean(len(target) for _, target in val))

    ratios, searches = {}, {"": [], "_float32": []}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        python = options.joey.absolute() if options.joey else install_joey(folder / "environment")
        write_subwords(folder, train, test)
        for backbone, name in SYSTEMS.items():
            ours = {
                suffix: measure_groundmt(system_named(name), precision, train, test, length)
                for suffix, precision in (("", "auto"), ("_float32", "float32"))
            }
            shared = {"sentences": ours[""]["sentences"], "beam": BEAM, "length": length}
            peer = measure_joey(python, folder, backbone=backbone, **shared)
            if abs(peer["size"] / ours[""]["size"] - 1) > 0.03:
                sys.exit(f"The sizes differ: {peer['size']} and {ours['']['size']}")
            for who, figures in {
                "JoeyNMT": peer,
                **{f"ours{s}": f for s, f in ours.items()},
            }.items():
                print(
                    f"{backbone}, {who}: {figures['size'] / 1e6:.2f}M parameters, "
                    f"{figures['train']:.0f} tokens/s, search {figures['search']:.2f} s",
                    flush=True,
                )
            for suffix, figures in ours.items():
                ratios[backbone + suffix] = figures["train"] / peer["train"]
                searches[suffix].append(peer["search"] / figures["search"])
    ratios |= {f"beam{suffix}": min(both) for suffix, both in searches.items()}
    print(json.dumps({name: round(ratio, 2) for name, ratio in ratios.items()}))


if __name__ == "__main__":
    main()
