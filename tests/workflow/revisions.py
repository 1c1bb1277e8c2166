"""Records what each rule writes for a tiny corpus, so that a forgotten `revision` is noticed.

`make revisions` runs this file, which rewrites `revisions.json`. For each rule that holds its
revision, a summary of what its jobs were given, and a summary of what they wrote.

A summary is a digest of all that is exact, and a weighted sum of each field's floating-point
numbers, which may round differently on another processor.
"""

import ast
import hashlib
import json
import re
import sys
from base64 import urlsafe_b64decode
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow.parquet as pq
from helpers import PROJECT, build, write
from safetensors.numpy import load_file

RECORD = Path(__file__).with_name("revisions.json")
TINY = """
demo: {train_scenes: 12, test_scenes: 2}
network: {embedding: 8, hidden: 8}
training: {epochs: 1, precision: float32}
tuning: {iterations: 1, nbest: 10}
filler: {shape: {embedding: 4, hidden: 4}, on_text: {epochs: 1}, on_pictures: {epochs: 1}}
systems: {half: {train_on: {train: 0.5}}}
tables:
  compare:
    systems: [btg, btg_degraded]
    baseline: btg
    metrics: [bleu, chrf, ter, meteor, recovery, tag_share]
"""
OWN = """
corpus: own
corpora:
  own: {source: en, target: fr, text: "results/demo/generated/train.{lang}", split_off: [val, test]}
"""
TARGETS = """
    tables/compare.md objects/nouns.parquet objects/boxes/train/shard0.parquet
    grounding/boxes/val/d.original.parquet tables/windows.en-fr.parquet en-fr/links.txt
    en-fr/btg/ngrams.arpa en-fr/btg/phrase-table.txt en-fr/models/ovc_lm_lv_degraded/seed1
    en-fr/outputs/ovc_lm_lv_degraded/seed1/val.attention.parquet en-fr/pairs/mixed/train@0.5.parquet
    fillers/text/seed1.safetensors en-fr/seen/test/filled_t.parquet
"""
# Times, pictures' encodings, versions, and scores of a network that has barely learned.
UNSTEADY = {
    *("seconds", "seconds_per_sentence", "sha256", "checksums", "revision", "versions"),
    *("ran_with", "val_bleu"),
}
UNREAD = {".png", ".pdf", ".model", ".snakemake_timestamp"}
TOLERANCE = 2e-4


def content(file):
    """What a file holds, as plain data."""
    if file.is_dir():
        return {part.name: content(part) for part in sorted(file.iterdir())}
    if (file.suffix or file.name) in UNREAD:
        return None
    if file.suffix == ".parquet":
        table = pq.read_table(file)
        return [table.to_pydict(), json.loads(table.schema.metadata[b"groundmt"])]
    if file.suffix == ".safetensors":  # Hash tables keep their floats in arrays of integers.
        arrays = sorted(load_file(file).items())
        return [[name, a.tolist() if a.dtype.kind == "f" else list(a.shape)] for name, a in arrays]
    if file.suffix == ".json":
        return json.loads(file.read_bytes())
    parts = re.split(r"(-?\d+\.\d+)", file.read_text("utf-8"))
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]


def summary(data):
    floats = defaultdict(list)

    def exact(value, field):
        if isinstance(value, dict):
            return {key: exact(value[key], key) for key in sorted(value) if key not in UNSTEADY}
        if isinstance(value, list):
            return [exact(each, field) for each in value]
        if isinstance(value, str):
            return re.sub(r"version:[\d.]+", "", value)  # sacreBLEU's own.
        return floats[field].append(value) if isinstance(value, float) else value

    digest = hashlib.sha256(json.dumps(exact(data, "")).encode()).hexdigest()[:12]
    # Uneven weights make a sum notice numbers that have changed places.
    sums = (np.abs(each) @ (1 + np.arange(len(each)) % 7) for each in floats.values())
    return [digest, *(float(f"{total:.6g}") for total in sums)]


def alike(one, other):
    return one[0] == other[0] and np.allclose(one[1:], other[1:], rtol=TOLERANCE, atol=TOLERANCE)


def observe(folder, project=PROJECT):
    """Run the tiny corpora in the folder, and return their record."""
    targets = [f"results/demo/{target}" for target in TARGETS.split()]
    build(folder, *targets, "--configfile", write(folder / "tiny.yaml", TINY), project=project)
    own = "--configfile", write(folder / "own.yaml", OWN)
    build(folder, "results/own/en-fr/pairs/val.parquet", *own, project=project)

    jobs, revisions = defaultdict(dict), {}
    for note in (folder / ".snakemake/metadata").iterdir():
        job, output = json.loads(note.read_bytes()), urlsafe_b64decode(note.name).decode()
        if output.startswith("results/downloads"):
            continue
        call = json.loads(ast.literal_eval(job["params"][0]))
        revisions[job["rule"]] = call["revision"]
        inputs = [path for path in job["input"] if not path.startswith("results/downloads")]
        jobs[job["rule"]][output] = call["arguments"], inputs
    return {
        rule: {
            "revision": revisions[rule],
            "given": summary({path: given(folder, *job) for path, job in jobs[rule].items()}),
            "wrote": summary({path: content(folder / path) for path in jobs[rule]}),
        }
        for rule in sorted(jobs)
    }


def given(folder, arguments, inputs):
    return [arguments, [content(folder / path) for path in inputs]]


def forgotten(recorded, observed):
    """The rules that write something new from the same inputs and settings, at one revision."""
    return [
        rule
        for rule, new in observed.items()
        if (old := recorded.get(rule))
        and old["revision"] == new["revision"]
        and alike(old["given"], new["given"])
        and not alike(old["wrote"], new["wrote"])
    ]


def outdated(recorded, observed):
    """The rules whose record no longer describes them."""
    return [
        rule
        for rule in sorted({*recorded, *observed})
        if not ((old := recorded.get(rule)) and (new := observed.get(rule)))
        or old["revision"] != new["revision"]
        or not all(alike(old[side], new[side]) for side in ("given", "wrote"))
    ]


def main():
    with TemporaryDirectory() as scratch:
        observed = observe(Path(scratch))
    if rules := forgotten(json.loads(RECORD.read_bytes()), observed):
        sys.exit(f"Raise the revision of {', '.join(rules)} in rules/, and run this again.")
    lines = (f" {json.dumps(rule)}: {json.dumps(entry)}" for rule, entry in observed.items())
    write(RECORD, "{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
