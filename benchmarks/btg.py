"""Trains, tunes and decodes with groundmt and with Moses, one after the other, on one thread.

The last line has Moses's CPU time over ours: for each step, the lowest ratio of any corpus.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import CORPORA, GROUNDMT, build, compile_kernels, run

from groundmt.corpus.text.tokens import to_text
from groundmt.scoring.scores import corpus_score
from groundmt.storage.files import read_lines, write_lines
from groundmt.storage.schemas.text import PAIRS

STEPS = ("decode", "train", "tune")
REPEATS = 3
MOSES_SEARCH = "-search-algorithm 1 -cube-pruning-pop-limit 100 -threads 1 -v 0"


def write_text(corpus, work, folder, spell):
    """The workflow's cleaned pairs as plain files, so that both systems see the same ones."""
    for name, split in (("train", "train"), ("val", corpus.val), ("test", corpus.test)):
        pairs = PAIRS.read(corpus.result(work, f"pairs/{split}.parquet"))
        write_lines(folder / f"{name}.f", (spell(pair.source) for pair in pairs))
        references = zip(*((pair.target, *pair.alternatives) for pair in pairs), strict=True)
        for number, sentences in enumerate(references):
            write_lines(folder / f"{name}.e{number}", map(spell, sentences))


def decode(command, folder):
    """Start-up is the time for the first line alone. Each time is the best of a few runs."""
    write_lines(folder / "first.f", read_lines(folder / "test.f")[:1])
    start_up, whole = (
        min(
            run(*command, cwd=folder, stdin=folder / name, stdout=folder / "output")
            for _ in range(REPEATS)
        )
        for name in ("first.f", "test.f")
    )
    references = list(zip(*map(read_lines, sorted(folder.glob("test.e?"))), strict=True))
    bleu = corpus_score("bleu", read_lines(folder / "output"), references).value
    return {"decode": whole - start_up, "bleu": bleu}


def measure_groundmt(corpus, data, work):
    build(corpus, data, work, "pairs.parquet")
    train = build(corpus, data, work, "btg/tagged/untuned")
    tune = build(corpus, data, work, "models/btg/seed1")
    write_text(corpus, work, work / "groundmt", to_text)
    command = [GROUNDMT, "translate", corpus.result(work, "models/btg/seed1")]
    return {"train": train, "tune": tune, **decode(command, work / "groundmt")}


@dataclass
class Moses:
    root: Path
    folder: Path

    def measure(self, corpus, work, rounds):
        write_text(corpus, work, self.folder, self.spell)
        figures = {"train": self.align() + self.train(), "tune": self.tune(rounds)}
        self.script("filter-model-given-input.pl", "filtered", "mert-work/moses.ini", "test.f")
        command = [self.root / "bin/moses", "-f", "filtered/moses.ini", *MOSES_SEARCH.split()]
        return figures | decode(command, self.folder)

    @staticmethod
    def spell(tokens):
        return " ".join(tokens).replace("[", "&#91;").replace("]", "&#93;")

    def program(self, name, *arguments, stdout="stdout.log"):
        program = self.root / "bin" / name
        return run(program, *arguments, cwd=self.folder, stdout=self.folder / stdout)

    def script(self, name, *arguments):
        return run("perl", self.root / "scripts/training" / name, *arguments, cwd=self.folder)

    def align(self):
        sides = (read_lines(self.folder / name) for name in ("train.f", "train.e0"))
        write_lines(self.folder / "bitext", map(" ||| ".join, zip(*sides, strict=True)))
        options = ["-i", "bitext", "-d", "-o", "-v"]
        joining = ["-i", "forward", "-j", "reverse", "-c", "grow-diag-final-and"]
        return (
            self.program("fast_align", *options, stdout="forward")
            + self.program("fast_align", *options, "-r", stdout="reverse")
            + self.program("atools", *joining, stdout="links.grow-diag-final-and")
        )

    def train(self):
        (self.folder / "model").mkdir()
        estimation = ["-o", 4, "-S", "1G", "-T", ".", "--text", "train.e0", "--arpa", "lm.arpa"]
        return (
            self.program("lmplz", *estimation)
            + self.program("build_binary", "lm.arpa", "lm.bin")
            + self.script(
                "train-model.perl",
                *("-root-dir", ".", "-corpus", "train", "-f", "f", "-e", "e0", "-first-step", 4),
                *("-alignment", "grow-diag-final-and", "-alignment-file", self.folder / "links"),
                *("-max-phrase-length", 7, "-reordering", "msd-bidirectional-fe", "-cores", 1),
                *("-lm", f"0:4:{self.folder / 'lm.bin'}:8"),
            )
        )

    def tune(self, rounds):
        return self.script(
            "mert-moses.pl",
            *("val.f", "val.e", self.root / "bin/moses", "model/moses.ini"),
            *("--mertdir", self.root / "bin", "--rootdir", self.root / "scripts"),
            *("--maximum-iterations", rounds, "--predictable-seeds"),
            f"--decoder-flags={MOSES_SEARCH}",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds multi30k/ and zh-en/")
    parser.add_argument(
        "--moses",
        type=Path,
        required=True,
        help="a built Moses checkout, with fast_align and atools added to its bin/",
    )
    parser.add_argument("--corpus", choices=CORPORA, action="append", help="both if not given")
    parser.add_argument("--moses-rounds", type=int, default=5, help="where its tuning is stopped")
    options = parser.parse_args()

    ratios = []
    with TemporaryDirectory() as scratch:
        compile_kernels(Path(scratch, "compile"))
        for name in options.corpus or CORPORA:
            corpus, work = CORPORA[name], Path(scratch, name)
            work.mkdir()
            ours = measure_groundmt(corpus, options.data.resolve(), work)
            peer = Moses(options.moses.resolve(), work / "moses")
            theirs = peer.measure(corpus, work, options.moses_rounds)
            for system, figures in (("groundmt", ours), ("Moses", theirs)):
                seconds = ", ".join(f"{step} {figures[step]:.2f} s" for step in STEPS)
                print(f"{name}, {system}: {seconds}, BLEU {figures['bleu']:.2f}", flush=True)
            ratios.append({step: theirs[step] / ours[step] for step in STEPS})
    print(json.dumps({step: round(min(ratio[step] for ratio in ratios), 2) for step in STEPS}))


if __name__ == "__main__":
    main()
