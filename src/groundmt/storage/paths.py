"""Where every artifact lives, as patterns with Snakemake wildcards.

A path names what the artifact depends on, never the table that wants it, so tables share models.
"""

import re
from pathlib import Path
from typing import Any

Wildcards = Any
Inputs = dict[str, str | list[str]]

RESULTS = "results/"
DOWNLOADS = f"{RESULTS}downloads"
TABLE_FORMATS = ("md", "tex", "csv", "parquet")


def in_path(system: str) -> str:
    """A system's name as part of a path. Snakemake would take a "<word>" for a variable."""
    return re.sub(r"<(?=\w+>)", "%3C", system)


def files_in(nested: object, kind: type[str | Path] = str) -> list[str]:
    """The values of that kind, at any depth of dicts and lists, as a rule's inputs."""
    if isinstance(nested, dict | list):
        parts = nested.values() if isinstance(nested, dict) else nested
        return sorted({file for part in parts for file in files_in(part, kind)})
    return [str(nested)] if isinstance(nested, kind) else []


def fill(pattern: str, /, **wildcards: object) -> str:
    """Put values in for some of a pattern's wildcards, and leave the others."""
    return re.sub(r"\{(\w+)\}", lambda found: str(wildcards.get(found[1], found[0])), pattern)


def filled(inputs: Inputs, wildcards: Wildcards) -> Inputs:
    """Fill in each single file's wildcards, which Snakemake does not do for a function's result."""
    return {
        name: fill(each, **wildcards) if isinstance(each, str) else each
        for name, each in inputs.items()
    }


def record_of(output: str) -> str:
    """Where the job that writes `output` leaves its record: beside the corpus's other results."""
    corpus, _, rest = output.removeprefix(RESULTS).partition("/")
    return f"{RESULTS}{corpus}/records/{rest}.json"


class Paths:
    """The path of every artifact of one corpus."""

    def __init__(self, corpus: str, source: str, detector: str, train: str, val: str) -> None:
        self.train, self.val = train, val
        root = self.root = RESULTS + corpus
        pair = f"{root}/{source}-{{target}}"
        run = "{system}/seed{seed}"

        self.download = f"{DOWNLOADS}/multi30k/{{name}}"
        self.fetched = f"{DOWNLOADS}/hub/{{model}}.txt"
        self.splits = f"{root}/splits"
        self.drawn_split = f"{root}/split.parquet"
        self.generated = f"{root}/generated"
        self.manifest = f"{root}/pictures/{{split}}.parquet"
        self.sentences = f"{root}/text/{{split}}/{{lang}}.parquet"
        self.source_sentences = fill(self.sentences, lang=source)
        self.target_sentences = fill(self.sentences, lang="{target}")
        self.mentions = f"{root}/entities/{{split}}/{source}.mentions.parquet"
        self.gold_boxes = f"{root}/entities/{{split}}/{source}.boxes.parquet"
        self.mask_lexicon = f"{root}/entities/{source}.lexicon.parquet"
        self.degraded = f"{root}/entities/{{split}}/{source}.degraded.parquet"
        self.pairs = f"{pair}/pairs/{{split}}.parquet"
        self.masked_words = f"{pair}/masked_words/{{split}}.parquet"
        self.training_pairs = self.of_training(self.pairs)

        self.detector_weights = f"{root}/objects/detectron2.safetensors"
        self.nouns = f"{root}/objects/nouns.parquet"
        self.objects = f"{root}/objects/{{extractor}}/{{split}}/shard{{shard}}.parquet"

        self.word_vectors = f"{root}/vectors/{{split}}/words.{{lang}}.parquet"
        self.source_vectors = fill(self.word_vectors, lang=source)
        self.target_vectors = fill(self.word_vectors, lang="{target}")
        self.label_vectors = f"{root}/vectors/{{split}}/labels.{detector}.parquet"
        self.similarity = f"{root}/grounding/{detector}/{{split}}/oss.{{words}}.parquet"
        self.relevance = f"{root}/grounding/{detector}/{{split}}/d.{{words}}.parquet"
        self.frequencies = f"{pair}/frequencies.parquet"
        self.word_weights = f"{pair}/q.parquet"

        self.links = f"{pair}/links.parquet"
        self.pharaoh = f"{pair}/links.txt"
        self.degraded_pairs = f"{pair}/btg_degraded/pairs.parquet"
        self.lexicon = f"{pair}/{{btg}}/lexicon.parquet"
        self.ngrams = f"{pair}/btg/ngrams.parquet"
        self.arpa = f"{pair}/btg/ngrams.arpa"
        self.occurrences = f"{pair}/{{btg}}/{{boundaries}}/occurrences/shard{{shard}}.parquet"
        self.reordering_examples = f"{pair}/{{btg}}/{{boundaries}}/meetings/shard{{shard}}.parquet"
        self.phrases = f"{pair}/{{btg}}/{{boundaries}}/phrases.parquet"
        self.moses_phrases = f"{pair}/btg/phrase-table.txt"
        self.reordering = f"{pair}/{{btg}}/{{boundaries}}/reordering.parquet"
        self.untuned = f"{pair}/{{btg}}/{{boundaries}}/untuned"
        windows = f"{root}/tables/windows.{source}-{{target}}"
        self.window_plot = {suffix: f"{windows}.{suffix}" for suffix in ("png", "pdf", "parquet")}

        self.model = f"{pair}/models/{run}"
        self.curve = f"{pair}/curves/{run}.parquet"
        self.curve_plot = f"{pair}/curves/{run}.png"
        self.tensorboard = f"{pair}/tensorboard/{run}"
        self.checkpoint = f"{pair}/checkpoints/{run}"
        self.outputs = f"{pair}/outputs/{run}/{{split}}.{{pictures}}.parquet"
        self.output_text = f"{pair}/outputs/{run}/{{split}}.{{pictures}}.txt"
        self.attention = f"{pair}/outputs/{run}/{{split}}.attention.parquet"
        self.scores = f"{pair}/scores/{run}/{{split}}.{{metric}}.parquet"
        self.tables = {suffix: f"{root}/tables/{{table}}.{suffix}" for suffix in TABLE_FORMATS}
        self.report = f"{root}/report.html"

    def of_training(self, pattern: str) -> str:
        """The training set's file, among those that each set has under `pattern`."""
        return fill(pattern, split=self.train)

    def of_val(self, pattern: str) -> str:
        """The same for the set that systems stop and tune on."""
        return fill(pattern, split=self.val)

    def imported(self, extractor: str) -> str:
        """Where features that were made elsewhere lie: in one shard for each set."""
        return fill(self.objects, extractor=extractor, shard=0)

    def relevance_of(self, split: str, degraded: bool = False) -> str:
        """A set's d (Eq. 8), from its original words or from its degraded ones."""
        return self.relevance.format(split=split, words="degraded" if degraded else "original")

    @staticmethod
    def of_all_sets(pattern: str) -> str:
        """Where the files that each set has under `pattern` are gathered into one."""
        return pattern.replace("/{split}", "")

    def log(self, output: str) -> str:
        """The log of the job that writes `output`: the same path, flattened into logs/."""
        name = output.removeprefix(f"{self.root}/").removesuffix(".parquet")
        return f"{self.root}/logs/{name.replace('/', '.')}.log"
