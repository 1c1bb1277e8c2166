"""Trains, tunes and decodes with groundmt and with Moses, one after the other, on one thread.

It prints each system's BLEU over several tunings, its CPU times, and then its first tuning's BLEU
and decoding time at several pop limits.

Our training time includes Snakemake's own. Moses joins its links by grow-diag-final-and, and keeps
the MERT round with the best val BLEU.
"""

import argparse
import time
from functools import partial
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from harness import CORPORA, GROUNDMT, SEEDS, build, compile_kernels, run
from moses_peer import Moses

from groundmt.btg.model import BtgModel
from groundmt.btg.settings import PruningSettings
from groundmt.corpus.text.tokens import to_text
from groundmt.scoring.scores import corpus_score
from groundmt.storage.files import read_lines, write_lines
from groundmt.storage.schemas.text import PAIRS

POP_LIMITS = 10, 20, 40, 100, 400
TIMINGS = 3


def write_text(corpus, work, folder, spell):
    """The workflow's cleaned pairs as plain files, so that both systems see the same ones."""
    for name, split in (("train", "train"), ("val", corpus.val), ("test", corpus.test)):
        pairs = PAIRS.read(corpus.result(work, f"pairs/{split}.parquet"))
        write_lines(folder / f"{name}.f", (spell(pair.source) for pair in pairs))
        references = zip(*((pair.target, *pair.alternatives) for pair in pairs), strict=True)
        for number, sentences in enumerate(references):
            write_lines(folder / f"{name}.e{number}", map(spell, sentences))


def bleu_of(translations, folder):
    references = list(zip(*map(read_lines, sorted(folder.glob("test.e?"))), strict=True))
    return corpus_score("bleu", translations, references).value


def fastest(timed):
    """The least of several timings, since other work on the machine only ever adds to one."""
    return min(timed() for _ in range(TIMINGS))


def decode(command, folder):
    """A command's seconds for the test set, less those for its first line alone, and its BLEU."""
    write_lines(folder / "first.f", read_lines(folder / "test.f")[:1])
    start_up, whole = (
        fastest(partial(run, *command, cwd=folder, stdin=folder / name, stdout=folder / "output"))
        for name in ("first.f", "test.f")
    )
    return whole - start_up, bleu_of(read_lines(folder / "output"), folder)


def decode_at(pop_limit, model, sources, folder):
    """The same for our decoder, whose command has no pop limit. The beam is half of it."""
    pruning = PruningSettings(pop_limit=pop_limit, beam=pop_limit // 2)
    translations = []

    def timed():
        start = time.process_time()
        translations[:] = (model.translate(source, pruning, 1)[0].text for source in sources)
        return time.process_time() - start

    return fastest(timed), bleu_of(translations, folder)


def report(system, train, tunings, commands, folder):
    seconds, bleus = zip(*(decode(command, folder) for command in commands), strict=True)
    print(
        f"  {system}: BLEU {mean(bleus):.2f} ({', '.join(f'{bleu:.2f}' for bleu in bleus)}), "
        f"train {train:.1f} s, tune {mean(tunings):.1f} s, decode {mean(seconds):.2f} s",
        flush=True,
    )


def race(corpus, data, work, peer, peer_seeds):
    ours = work / "text"
    build(corpus, data, work, f"pairs/{corpus.val}.parquet")
    build(corpus, data, work, f"pairs/{corpus.test}.parquet")
    write_text(corpus, work, ours, to_text)
    write_text(corpus, work, peer.folder, peer.spell)
    train = build(corpus, data, work, "btg/tagged/untuned")
    tunings = [build(corpus, data, work, f"models/btg/seed{seed}") for seed in SEEDS]
    models = [corpus.result(work, f"models/btg/seed{seed}") for seed in SEEDS]
    peer_train = peer.trained()
    peer_tunings, rounds = zip(*map(peer.tuned, peer_seeds), strict=True)

    print(f"{corpus.name}, where Moses's tunings took {rounds} rounds")
    report("groundmt", train, tunings, [[GROUNDMT, "translate", m] for m in models], ours)
    report("Moses", peer_train, peer_tunings, list(map(peer.decoder, peer_seeds)), peer.folder)
    model = BtgModel.load(models[0])
    sources = [
        pair.source for pair in PAIRS.read(corpus.result(work, f"pairs/{corpus.test}.parquet"))
    ]
    for limit in POP_LIMITS:
        found = decode_at(limit, model, sources, ours), decode(peer.decoder(1, limit), peer.folder)
        cells = (f"{bleu:.2f} in {seconds:.2f} s" for seconds, bleu in found)
        print(f"  Pop limit {limit}: groundmt {next(cells)}, Moses {next(cells)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds multi30k/ and zh-en/")
    parser.add_argument(
        "--moses",
        type=Path,
        required=True,
        help="a built Moses checkout, with fast_align and atools added to its bin/",
    )
    parser.add_argument("--work", type=Path, required=True, help="keeps Moses's finished steps")
    parser.add_argument("--corpus", choices=CORPORA, action="append", help="both if not given")
    parser.add_argument("--moses-tunings", type=int, default=len(SEEDS))
    options = parser.parse_args()

    with TemporaryDirectory() as scratch:
        compile_kernels(Path(scratch, "compile"))
        for name in options.corpus or CORPORA:
            work, seeds = Path(scratch, name), range(1, options.moses_tunings + 1)
            work.mkdir()
            peer = Moses(options.moses.resolve(), options.work.resolve() / name)
            race(CORPORA[name], options.data.resolve(), work, peer, seeds)


if __name__ == "__main__":
    main()
