"""A tiny project in which tests give commands as a user does."""

import csv
import json
from random import Random

from helpers import CIPHER_WORDS, groundmt, write

from groundmt.config.layers import merged_layers
from groundmt.storage.files import read_lines

PAIR = "results/mine/en-de"
CONFIG = {
    "corpus": "mine",
    "corpora": {"mine": {"source": "en", "target": "de", "tokenizer": "raw"}},
    "network": {"embedding": 8, "hidden": 8},
    "training": {"epochs": 1},
    "search": {"beam": 1, "max_length": 8},
    "tuning": {"iterations": 0},
    "tables": {"compare": {"systems": ["ovc_t"], "metrics": ["bleu"]}},
}


def sentences(count, seed):
    """Sources that no other seed has, and whose lengths vary as those of real text do."""
    random = Random(seed)
    words = (random.sample(CIPHER_WORDS, random.randint(3, 11)) for _ in range(count))
    return [f"The {' '.join(each)} {seed}x{line}y." for line, each in enumerate(words)]


def translated(source):
    return " ".join(word[::-1] for word in source.lower().rstrip(".").split()).capitalize() + "."


class Project:
    is_quick = True

    def __init__(self, folder, **sizes):
        self.folder, self.config = folder, CONFIG
        for seed, (name, size) in enumerate(
            (sizes or {"train": 40, "val": 10, "test": 30}).items()
        ):
            self.write_set(name, sentences(size, seed))

    def write_lines(self, name, lines):
        write(self.folder / name, "".join(f"{line}\n" for line in lines))

    def write_set(self, name, sources):
        self.write_lines(f"{name}.en", sources)
        self.write_lines(f"{name}.de", map(translated, sources))

    def lines(self, name):
        return read_lines(self.folder / name)

    def set(self, corpus=None, rows=None, **settings):
        """Change the config. `corpus` has keys of the corpus, and `rows` those of its table."""
        layers = settings, {"corpora": {"mine": corpus or {}}}
        for layer in (*layers, {"tables": {"compare": {"systems": rows} if rows else {}}}):
            self.config = merged_layers(self.config, layer)

    def command(self, *arguments):
        write(self.folder / "config.yaml", json.dumps(self.config))
        return groundmt(*arguments, cwd=self.folder, quickly=self.is_quick)

    def run(self, *arguments, command="run"):
        result = self.command(command, *arguments)
        assert result.returncode == 0, result.stderr
        return result

    def table(self):
        with (self.folder / "results/mine/tables/compare.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def model(self, system="ovc_t", seed=1):
        return self.folder / f"{PAIR}/models/{system}/seed{seed}"

    def weights(self, system="ovc_t"):
        """The inode of a model's weights, which a training changes, and their bytes."""
        file = self.model(system) / "weights.safetensors"
        return file.stat().st_ino, file.read_bytes()

    def has_trained(self):
        return any(self.folder.glob("results/mine/logs/*.models.*"))
