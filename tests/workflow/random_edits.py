"""Edits a tiny project at random, runs after each edit, and compares with an empty folder.

`python tests/workflow/random_edits.py SEED EDITS`, with `tests` on PYTHONPATH, runs a long series.
"""

import hashlib
import json
import os
import re
import shutil
import sys
from copy import deepcopy
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from helpers import PROJECT, build, snakemake, write
from PIL import Image

from groundmt.storage.schemas.text import MASK_LEXICON, MaskEntry

WORDS = ["red", "big", "old", "dog", "cat", "man", "sees", "likes", "bites", "near", "under"]
SYSTEMS = "btg", "ovc_t", "ovc_i", "ovc_t_degraded", "tuned", "pair", "joined_t", "stored"
MADE_FROM = {"tuned": {"ovc_t"}, "pair": {"ovc_t", "tuned"}, "joined_t": {"btg", "ovc_t"}}
RESULTS, PAIR = "results/mine", "results/mine/en-de"
OPTIONS = "--configfile", "config.json", "--scheduler", "greedy"
TABLES = "compare", "outside"
OLD, FUTURE = 10**9, 4 * 10**9


def save_tiny_resnet(folder, seed):
    import torch
    from transformers import ConvNextImageProcessor, ResNetConfig, ResNetModel

    torch.manual_seed(seed)
    shape = ResNetConfig(embedding_size=4, hidden_sizes=[8], depths=[1])
    ResNetModel(shape).save_pretrained(folder)
    ConvNextImageProcessor().save_pretrained(folder)


class Project:
    """A user's folder, with a method for each thing that a user may do to it."""

    def __init__(self, scratch, seed):
        self.scratch, self.folder, self.random = scratch, scratch / "project", Random(seed)
        self.settings = {"epochs": 1, "beam": 2, "order": 3, "seed": 1}
        self.tests, self.sets, self.pictures = ["test"], [], 0
        self.damaged = set(SYSTEMS)
        """The systems that may have to be trained, though nothing that they need has changed."""
        self.made_from, self.expected = {system: [] for system in SYSTEMS}, {}
        """For each system, all that it has ever been trained from."""
        self.add_pairs("corpus", 40, "photos")
        self.add_set()
        self.edit_monolingual()
        save_tiny_resnet(self.folder / "resnet", 0)
        shutil.copytree(PROJECT / "tests/stored/joined-3-raw", self.folder / "old/model")
        self.mask_other_words()

    def lines(self, name):
        file = self.folder / name
        return file.read_text("utf-8-sig").splitlines() if file.exists() else []

    def save(self, name, lines):
        """Write a file, in one of the ways that leave its time misleading."""
        file = self.folder / name
        before = file.stat().st_mtime_ns if file.exists() else OLD * 10**9
        write(file, "".join(f"{line}\n" for line in lines))
        if time := self.random.choice([None, before, OLD * 10**9]):
            os.utime(file, ns=(time, time))

    def sentence(self):
        return " ".join(self.random.sample(WORDS, self.random.randint(4, 6)))

    def draw(self, file):
        colour = tuple(self.random.randrange(256) for _ in range(3))
        Image.new("RGB", (32, 32), colour).save(write(file, b""))
        os.utime(file, (OLD, OLD))

    def add_pairs(self, name, count, photos, afresh=False):
        sources = [self.sentence() for _ in range(count)]
        images = [f"{self.pictures + n}.bmp" for n in range(count)]
        self.pictures += count
        for image in images:
            self.draw(self.folder / photos / image)
        new = {"en": sources, "de": [source[::-1] for source in sources], "images": images}
        for suffix, lines in new.items():
            file = f"{name}.{suffix}"
            self.save(file, lines if afresh else self.lines(file) + lines)

    def users_files(self):
        top = [file for file in self.folder.iterdir() if file.is_file() and file.suffix != ".json"]
        return sorted(top)

    def write_config(self):
        def files(name, photos):
            return {"text": f"{name}.{{lang}}", "image_list": f"{name}.images", "pictures": photos}

        corpus = {"source": "en", "target": "de", **files("corpus", "photos"), "tests": self.tests}
        corpus["sets"] = {name: files(name, f"{name}-photos") for name in self.sets}
        config = {
            "corpus": "mine",
            "corpora": {"mine": {**corpus, "monolingual": ["more.de"], "tag_lexicon": "old/tags"}},
            "splitting": {"seed": self.settings["seed"], "size": 4},
            "vision": {"resnet_model": "resnet", "resnet_size": 32},
            "network": {"embedding": 8, "hidden": 8},
            "training": {
                "epochs": self.settings["epochs"],
                "batch_tokens": 80,
                "learning_rate": 0.02,
            },
            "search": {"beam": self.settings["beam"], "max_length": 8},
            "language_model": {"order": self.settings["order"]},
            "tuning": {"iterations": 1, "nbest": 5},
            "rescoring": {"nbest": 3},
            "systems": {
                "theirs": {"outputs": "theirs.{split}"},
                "tuned": {"extends": "ovc_t", "start_from": "ovc_t"},
                "pair": {"ensemble": ["ovc_t", "tuned"]},
                "stored": {"model": "old/model"},
            },
            "tables": {
                "compare": {"systems": SYSTEMS, "sets": [*self.tests, self.sets[-1]]},
                "outside": {"systems": ["theirs"], "sets": self.sets},
            },
        }
        for table in config["tables"].values():
            table["metrics"] = ["chrf"]
        write(self.folder / "config.json", json.dumps(config))

    # The edits.

    def append_pairs(self):
        self.add_pairs("corpus", 3, "photos")

    def append_a_repeat(self):
        place = self.random.randrange(40)
        for name in ("corpus.en", "corpus.de", "corpus.images"):
            self.save(name, [*self.lines(name), self.lines(name)[place]])

    def replace_corpus(self):
        self.add_pairs("corpus", 40, "photos", afresh=True)

    def edit_a_line(self):
        """Its words change places, so the file keeps its size."""
        name = self.random.choice([f.name for f in self.users_files() if f.suffix != ".images"])
        lines = self.lines(name)
        place = self.random.randrange(len(lines))
        lines[place] = " ".join(reversed(lines[place].split()))
        self.save(name, lines)

    def edit_monolingual(self):
        self.save("more.de", [self.sentence()[::-1] for _ in range(10)])

    def mask_other_words(self):
        self.masked = sorted(self.random.sample(WORDS, 3))
        entries = (MaskEntry(word, "", "people") for word in self.masked)
        MASK_LEXICON.write(self.folder / "old/tags", entries, language="en", spacy_model=None)

    def put_a_file_in_a_result(self):
        folders = [
            *self.folder.glob(f"{PAIR}/models/*/*"),
            *self.folder.glob(f"{PAIR}/btg/*/untuned"),
        ]
        write(self.random.choice(sorted(folders)) / "notes.txt", str(self.random.random()))

    def redraw_a_picture(self):
        self.draw(self.random.choice(sorted(self.folder.glob("*photos/*"))))

    def replace_resnet(self):
        save_tiny_resnet(self.folder / "resnet", self.random.randrange(1, 99))

    def save_with_crlf(self):
        file = self.random.choice(self.users_files())
        write(file, "\ufeff" + "\r\n".join(self.lines(file.name)))

    def touch(self):
        files = sorted(file for file in self.folder.rglob("*") if file.is_file())
        for file in self.random.sample(files, len(files) // 3):
            os.utime(file, (time := self.random.choice([OLD, FUTURE]), time))

    def copy_project(self):
        """As `cp -r` does it, with new times, and perhaps without Snakemake's hidden folder."""
        ignore = shutil.ignore_patterns(self.random.choice([".snakemake", "nothing"]))
        old = self.folder.rename(self.scratch / "old")
        shutil.copytree(old, self.folder, copy_function=shutil.copy, ignore=ignore)
        shutil.rmtree(old)

    def add_set(self):
        name = f"set{self.pictures}"
        self.add_pairs(name, 3, f"{name}-photos")
        self.save(f"theirs.{name}", [self.sentence()[::-1] for _ in range(3)])
        self.sets = [*self.sets[-1:], name]

    def toggle_a_split_off_test(self):
        self.tests = ["test"] if len(self.tests) > 1 else ["extra", "test"]

    def change_a_setting(self):
        key = self.random.choice(list(self.settings))
        self.settings[key] = self.random.choice([n for n in (2, 3, 4) if n != self.settings[key]])

    def delete_a_result(self):
        path = self._a_result(
            sorted(p for p in (self.folder / RESULTS).rglob("*") if not _is_split(p))
        )
        shutil.rmtree(path) if path.is_dir() else path.unlink()

    def delete_from_a_model(self):
        self._a_result(sorted(self.folder.glob(f"{PAIR}/models/*/*/[!.]*"))).unlink()

    def damage_a_result(self):
        files = (file for file in (self.folder / RESULTS).rglob("*") if file.is_file())
        # Only the user may decide that a split is to be drawn anew.
        file = self._a_result(sorted(file for file in files if not _is_split(file)))
        write(file, file.read_bytes()[:-9])
        if file.stat().st_nlink > 1:  # Models hold their parts' files by hard links.
            self.damaged |= set(SYSTEMS)

    def _a_result(self, paths):
        path = self.random.choice(paths)
        name = path.relative_to(self.folder / RESULTS).as_posix().removeprefix("records").strip("/")
        if name.startswith("set_aside"):
            self.damaged |= set(SYSTEMS)
        for system in SYSTEMS:
            model = f"en-de/models/{system}/seed1"
            if model.startswith(name) or name.startswith(model):
                self.damaged.add(system)
        return path

    def build_only_a_model(self):
        """With other settings, which leaves the tables behind."""
        self.settings["epochs"] = 3 - min(self.settings["epochs"], 2)
        self.write_config()
        build(self.folder, f"{PAIR}/models/ovc_t/seed1", *OPTIONS)

    def lose_a_file_for_a_while(self):
        needed = [f for f in self.users_files() if not re.search(r"set\d", f.name)]
        needed += [self.folder / f"{self.sets[-1]}.de", self.folder / f"theirs.{self.sets[0]}"]
        file = self.random.choice(needed)
        away = file.rename(self.scratch / "away")
        self._assert_fails(file.name)
        away.rename(file)

    def cut_a_file_for_a_while(self):
        name = self.random.choice(["corpus.de", f"{self.sets[-1]}.en", f"theirs.{self.sets[0]}"])
        lines = self.lines(name)
        self.save(name, lines[:-1])
        self._assert_fails(f"{len(lines) - 1} lines in {name}")
        self.save(name, lines)

    def _assert_fails(self, cause):
        result = snakemake(self.folder, *TABLES, *OPTIONS)
        assert result.returncode != 0
        assert cause in result.stdout, result.stdout[-3000:]
        assert not trained_in(result.stdout)

    # The checks.

    def run_and_compare(self):
        """Returns the systems that were trained."""
        self.write_config()
        precious = self._precious_files()
        trained = trained_in(build(self.folder, *TABLES, *OPTIONS))
        assert precious <= self._precious_files(), "A model or a file of the user's is lost"
        expected, needs = self._in_an_empty_folder()
        assert outcome(self.folder) == expected
        allowed = self.damaged | {s for s in SYSTEMS if needs[s] not in self.made_from[s]}
        assert trained <= allowed, f"{trained - allowed} needed no training"
        for system in SYSTEMS:  # Damage may have hit the only model of an earlier recipe.
            earlier = [] if system in self.damaged else self.made_from[system]
            self.made_from[system] = [*earlier, needs[system]]
        self.damaged = set()
        return trained

    def _precious_files(self):
        patterns = (
            "**/models/**/*.safetensors",
            "**/models/**/model.json",
            "**/notes.txt",
            "old/**/*",
        )
        return {hashlib.sha256(each).digest() for each in contents(self.folder, *patterns).values()}

    def _snapshot(self):
        """Returns a function that takes the user's files and config back to what they are now."""
        ours = shutil.ignore_patterns("results", ".snakemake")
        shutil.rmtree(self.scratch / "snapshot", ignore_errors=True)
        files = shutil.copytree(self.folder, self.scratch / "snapshot", ignore=ours)
        state = deepcopy({key: vars(self)[key] for key in ("settings", "tests", "sets", "masked")})

        def undo():
            shutil.copytree(files, self.folder, dirs_exist_ok=True)
            vars(self).update(state)

        return undo

    def _in_an_empty_folder(self):
        """What a first run gives for the same files and the same split, and what it trained on."""
        ours = shutil.ignore_patterns("results", ".snakemake")
        fresh = shutil.copytree(self.folder, self.scratch / "fresh", ignore=ours)
        write(
            fresh / RESULTS / "split.parquet",
            (self.folder / RESULTS / "split.parquet").read_bytes(),
        )
        state = repr(contents(fresh, "**/*"))
        if state not in self.expected:
            build(fresh, *TABLES, *OPTIONS)
            self.expected = {state: (outcome(fresh), self._needs(fresh))}
        shutil.rmtree(fresh)
        return self.expected[state]

    def _needs(self, fresh):
        text = contents(fresh, f"{RESULTS}/splits/train.*", f"{RESULTS}/splits/val.*")
        images = b"".join(text[name] for name in text if name.endswith(".images")).decode().split()
        seen = contents(fresh, "resnet/*", *(f"photos/{image}" for image in images))
        needs = {
            "btg": (text, self.settings["order"], contents(fresh, "more.de")),
            "ovc_t": (text, self.settings["epochs"]),
            "ovc_i": (text, self.settings["epochs"], seen),
            "ovc_t_degraded": (text, self.settings["epochs"], self.masked),
            "stored": text,
        }
        for system, parts in MADE_FROM.items():
            needs[system] = [needs[part] for part in sorted(parts)]
        return needs


EDITS = [
    name
    for name in list(vars(Project))[list(vars(Project)).index("append_pairs") :]
    if not name.startswith("_") and name != "run_and_compare"
]


def _is_split(path):
    return path.name == "split.parquet" or "earlier_splits" in path.parts


def contents(folder, *patterns):
    files = sorted(file for pattern in patterns for file in folder.glob(pattern) if file.is_file())
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


def outcome(folder):
    """The tables, and the models too, since a tiny one's scores say little about it."""
    tables = [f"{RESULTS}/tables/{name}.{suffix}" for name in TABLES for suffix in ("md", "csv")]
    return contents(
        folder, *tables, f"{PAIR}/models/*/*/*.safetensors", f"{PAIR}/models/*/*/*.model"
    )


def trained_in(log):
    return set(re.findall(r"output: \S+/models/(\w+)/seed", log))


def edit_at_random(scratch, seed, count):
    project = Project(scratch, seed)
    assert project.run_and_compare() == set(SYSTEMS)
    for number in range(1, count + 1):
        # Two edits between runs can hide each other.
        first = project.random.choice(EDITS)
        edits = [first, *project.random.choice([[], [], ["change_a_setting"], ["touch"]])]
        print(number, *edits, end=": ", flush=True)
        undo = project._snapshot()
        for edit in edits:
            getattr(project, edit)()
        can_undo = not project.damaged
        print("trained", *sorted(project.run_and_compare()), flush=True)
        if can_undo and number % 2:
            undo()
            assert project.run_and_compare() == set(), "The undone edit has trained something"


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        edit_at_random(Path(folder), *map(int, sys.argv[1:]))
