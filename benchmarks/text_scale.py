"""Times each text and grounding stage on Multi30K's training text, and on ten copies of it.

Each copy spells its rare words anew, and has pictures of its own with 20 seeded random objects.
Words are embedded by mBERT cut to its first layer, which has the same width.
"""

import argparse
import json
import pkgutil
import resource
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from groundmt.corpus.settings import CleaningSettings
from groundmt.grounding.settings import GroundingSettings
from groundmt.settings.shared import DegradationSettings
from groundmt.storage.files import read_lines, write_lines
from groundmt.storage.schemas.pictures import OBJECTS

MARKS = "~^*+=@%$!?"  # Entities is matched by letters and digits, so these do not disturb it.
RARE = 10
LABELS = ["person", "dog", "bicycle", "bench", "hat"]


def in_own_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def write_corpus(data, work, copies):
    texts = data / "multi30k/data/task1"
    for lang in ("en", "de"):
        lines = [line.split() for line in read_lines(texts / f"tok/train.lc.norm.tok.{lang}")]
        counts = Counter(word for words in lines for word in words)
        respelled = (
            " ".join(word + mark * (counts[word] <= RARE) for word in words)
            for mark in MARKS[:copies]
            for words in lines
        )
        write_lines(work / lang, respelled)
    names, random = read_lines(texts / "image_splits/train.txt"), np.random.default_rng(0)
    write_lines(work / "images", (f"{copy}/{name}" for copy in range(copies) for name in names))
    with OBJECTS.writing(work / "objects") as append:
        for copy in range(copies):
            corners = np.sort(random.random((len(names), 20, 2, 2)), axis=2)
            nothing = dict.fromkeys(["attributes", "scores", "features"], [[]] * len(names))
            append(
                {
                    "image": [f"{copy}/{name}" for name in names],
                    "labels": random.choice(LABELS, (len(names), 20)).tolist(),
                    "boxes": corners.reshape(-1, 20, 4).tolist(),
                    **nothing,
                }
            )


def save_first_layer(folder):
    from transformers import AutoModel, AutoTokenizer

    name = GroundingSettings().embedding_model
    AutoModel.from_pretrained(name, num_hidden_layers=1).save_pretrained(folder)
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)


def calls(data, work, model):
    """Each stage with its arguments. A text that starts with @ is a file in `work`."""

    def tokenize(lang, output, tokenizer):
        files, options = (f"@{lang}", "@en", output), ("train", "train", lang, tokenizer)
        return "corpus.text.stage:tokenize_set", *files, *options, [], "@images"

    masking, objects = DegradationSettings(), [work / "objects"]
    return {
        "tokenize raw": tokenize("de", "@raw", "raw"),
        **{f"tokenize {x}": tokenize(x, f"@{x}.s", "pretokenized") for x in ("en", "de")},
        "pair": (
            "corpus.pairing:pair_sentences",
            "@en.s",
            "@de.s",
            "@pairs",
            CleaningSettings(),
        ),
        "annotate": (
            "corpus.degradation.mentions:annotate",
            "@en.s",
            "@mentions",
            "@gold",
            data / "flickr30k-entities",
        ),
        "lexicon": (
            "corpus.degradation.masking:learn_lexicon",
            "@en.s",
            "@mentions",
            "@en.s",
            "@lexicon",
            masking,
        ),
        "degrade": (
            "corpus.degradation.masking:degrade_set",
            "@en.s",
            "@lexicon",
            "@degraded",
            masking,
            "@mentions",
        ),
        **{
            f"embed {x}": ("grounding.embedding:embed_words", f"@{x}.s", f"@{x}.v", model)
            for x in ("en", "de")
        },
        "embed labels": ("grounding.embedding:embed_labels", objects, "@labels", model),
        "oss": (
            "grounding.relevance:measure_similarity",
            "@en.s",
            objects,
            "@en.v",
            "@labels",
            "@oss",
        ),
        "d": ("grounding.threshold:decide_relevance", "@oss", objects, "@d", "auto", "@mentions"),
        "frequencies": ("grounding.weights:count_target_words", "@pairs", "@counts"),
        "q": (
            "grounding.weights:weigh_target_words",
            "@pairs",
            "@degraded",
            "@counts",
            "@en.v",
            "@de.v",
            "@q",
        ),
    }


def measure(work, name, *arguments):
    """CPU seconds and gigabytes."""
    stage = pkgutil.resolve_name(f"groundmt.{name}")
    given = [work / a[1:] if isinstance(a, str) and a[0] == "@" else a for a in arguments]
    started = time.process_time()
    stage(*given)
    return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data, found = parser.parse_args().data, {}
    with TemporaryDirectory() as scratch:
        small, large, model = (Path(scratch, name) for name in ("small", "large", "model"))
        in_own_process(save_first_layer, model)
        in_own_process(write_corpus, data, small, 1)
        in_own_process(write_corpus, data, large, len(MARKS))
        for name in calls(data, small, ""):
            (before, _), (after, gigabytes) = (
                in_own_process(measure, work, *calls(data, work, str(model))[name])
                for work in (small, large)
            )
            print(f"{name}: {before:.1f} s, {after:.1f} s, {gigabytes:.2f} GB", flush=True)
            found[name] = after / before, gigabytes
    time_ratio, gigabytes = np.max(list(found.values()), axis=0).round(2).tolist()
    print(json.dumps({"time": time_ratio, "gigabytes": gigabytes}))


if __name__ == "__main__":
    main()
