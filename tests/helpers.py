"""Small corpora, and ways to run the product as a user does."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import warm

from groundmt.btg.lm.kneser_ney import estimate
from groundmt.corpus.encoding import Vocabulary
from groundmt.storage.schemas.phrase_based import NGRAMS
from groundmt.storage.schemas.text import PAIRS, Pair

PROJECT = Path(__file__).parents[1]
GROUNDMT = Path(sys.executable).with_name("groundmt")
CIPHER_WORDS = [
    *("red", "big", "old", "dog", "cat", "man"),
    *("sees", "likes", "bites", "near", "under", "today"),
]


def pairs_of(sources, targets, split="train", images=None):
    images = images or [None] * len(sources)
    return [
        Pair(f"{split}:{line}", split, image, source.split(), target.split(), [])
        for line, (source, target, image) in enumerate(
            zip(sources, targets, images, strict=True), 1
        )
    ]


def write_pairs(path, rows):
    languages = {"source": "en", "target": "de", "tokenizer": "pretokenized"}
    PAIRS.write(path, rows, **languages, train="train", split=rows[0].split)
    return path


def write_cipher(folder, sizes, seed=0):
    """Parallel files of a language that spells each word backwards, and swaps the first two."""
    random = Random(seed)
    for split, size in sizes.items():
        sources = [random.sample(CIPHER_WORDS, random.randint(3, 6)) for _ in range(size)]
        targets = [[word[::-1] for word in (b, a, *rest)] for a, b, *rest in sources]
        for lang, sentences in (("en", sources), ("de", targets)):
            write(folder / f"{split}.{lang}", "".join(" ".join(s) + "\n" for s in sentences))


def write_ngrams(path, sentences, order, prune=False):
    vocabulary = Vocabulary()
    NGRAMS.write_parts(path, estimate(vocabulary.encode(sentences), vocabulary, order, prune))


def save_tiny_siglip(folder):
    from transformers import SiglipVisionConfig, SiglipVisionModel

    shape = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2, "image_size": 96}
    network = SiglipVisionModel(SiglipVisionConfig(**shape, num_hidden_layers=1)).eval()
    network.save_pretrained(folder)
    return network


def save_whole_siglip(folder, words):
    """A tiny random one with its text encoder, whose tokeniser knows these words."""
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast, SiglipConfig, SiglipModel

    ids = {word: number for number, word in enumerate(["<pad>", "<unk>", *words])}
    tokenizer = Tokenizer(models.WordLevel(ids, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>").save_pretrained(folder)
    shape = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2}
    shape["num_hidden_layers"] = 1
    text = {**shape, "vocab_size": len(ids), "max_position_embeddings": 8}
    config = SiglipConfig(text_config=text, vision_config={**shape, "image_size": 96})
    network = SiglipModel(config).eval()
    network.save_pretrained(folder)
    return network


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def groundmt(*arguments, stdin="", quickly=False, cwd=None):
    """Run the command in the plainest locale, or else `quickly`."""
    return subprocess.run(
        [*([warm.python()] if quickly else []), GROUNDMT, *map(str, arguments)],
        input=stdin,
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"},
        check=False,
    )


def checked(folder, *arguments):
    """What `groundmt check` prints of a folder in which it finds no fault."""
    result = groundmt("check", "--directory", folder, *arguments, quickly=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def assert_refused(result, message):
    assert result.returncode == 1
    assert result.stdout == ""
    assert re.search(message, result.stderr)
    assert "Traceback" not in result.stderr


def snakemake(folder, *arguments, project=PROJECT):
    """Run the workflow in a folder. Both of its streams come back as `stdout`."""
    command = [warm.python(), "-m", "snakemake", "-s", project / "workflow/Snakefile", "-c2"]
    return subprocess.run(
        [*command, *map(str, arguments)],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )


def started(folder, *arguments):
    """A run in a process group of its own, whose jobs start as they do for users."""
    command = [sys.executable, "-m", "snakemake", "-s", PROJECT / "workflow/Snakefile"]
    with (folder / "run.log").open("w") as log:
        return subprocess.Popen(
            [*command, *arguments], cwd=folder, stdout=log, stderr=log, start_new_session=True
        )


def wait_for(condition, run):
    """Returns what `condition` gave, or None if the run has ended first."""
    while not (found := condition()) and run.poll() is None:
        time.sleep(0.05)
    return found or None


def build(folder, *arguments, **options):
    result = snakemake(folder, *arguments, **options)
    assert result.returncode == 0, result.stdout[-6000:]
    return result.stdout


def planned(folder, *arguments, **options):
    """The rules that a run would start."""
    output = build(folder, *arguments, "--dry-run", **options)
    return set(re.findall(r"^(?:local)?rule (\w+):$", output, re.MULTILINE)) - {"all"}


def copy_of_project(folder):
    """A checkout of groundmt that a test may change. Its workflow runs its own source."""
    for part in ("src", "workflow", "rules", "envs"):
        shutil.copytree(PROJECT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(PROJECT / "config.yaml", folder)
    return folder


def edit(file, old, new):
    """Replace the one place where a file says `old`."""
    text = file.read_text("utf-8")
    assert text.count(old) == 1
    write(file, text.replace(old, new))
