"""Where every artifact lives, as patterns with Snakemake wildcards.

A path names what the artifact depends on, never the table that wants it, so tables share models.
"""

import glob
import re
from pathlib import Path
from typing import Any

Wildcards = Any
Inputs = dict[str, str | list[str]]

RESULTS, RECORDS, SET_ASIDE = "results/", "records", "set_aside"
DOWNLOADS = f"{RESULTS}downloads"
HUB_NOTES = f"{DOWNLOADS}/hub/"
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
    """Fill in the files' wildcards, which Snakemake does not do for a function's result."""
    return {
        name: fill(each, **wildcards)
        if isinstance(each, str)
        else [fill(f, **wildcards) for f in each]
        for name, each in inputs.items()
    }


def users_path(pattern: str) -> str:
    """A path that a system's settings name, with our wildcard for their `{lang}`."""
    return str(Path(fill(pattern, lang="{target}")).expanduser())


def existing(pattern: str) -> list[str]:
    """The files and folders that a pattern stands for, with any values of its wildcards."""
    anything = re.sub(r"\{(target|system|split|seed)\}", "*", glob.escape(pattern))
    return sorted(glob.glob(anything))  # noqa: PTH207 (the pattern may be absolute)


def record_of(output: str) -> str:
    """Where the job that writes `output` leaves its record: beside the corpus's other results."""
    return f"{_mirrored(output, RECORDS)}.json"


def set_aside_of(output: str) -> str:
    """The folder that keeps the earlier versions of `output`."""
    return _mirrored(output, SET_ASIDE)


def _mirrored(output: str, folder: str) -> str:
    corpus, _, rest = output.removeprefix(RESULTS).partition("/")
    return f"{RESULTS}{corpus}/{folder}/{rest}"


class Paths:
    """The path of every artifact of one corpus."""

    def __init__(
        self, corpus: str, source: str, detector: str, train: str, val: str, is_mixed: bool = False
    ) -> None:
        self.train, self.val, self._corpus = train, val, (corpus, source, detector)
        root = self.root = RESULTS + corpus
        pair = f"{root}/{source}-{{target}}"
        learned = f"{pair}/{train}" if is_mixed else pair
        run = "{system}/seed{seed}"

        self.download = f"{DOWNLOADS}/multi30k/{{name}}"
        self.fetched = f"{HUB_NOTES}{{model}}.txt"
        self.splits = f"{root}/splits"
        self.drawn_split = f"{root}/split.parquet"
        self.earlier_splits = f"{root}/earlier_splits"
        self.generated = f"{root}/generated"
        self.manifest = f"{root}/pictures/{{split}}.parquet"
        self.sentences = f"{root}/text/{{split}}/{{lang}}.parquet"
        self.source_sentences = fill(self.sentences, lang=source)
        self.target_sentences = fill(self.sentences, lang="{target}")
        self.mentions = f"{root}/entities/{{split}}/{source}.mentions.parquet"
        self.gold_boxes = f"{root}/entities/{{split}}/{source}.boxes.parquet"
        self.mask_lexicon = f"{root}/entities/{source}.lexicon.parquet"
        self.degraded = f"{root}/entities/{{split}}/{source}.degraded.parquet"
        self.captions = f"{root}/entities/{{split}}/{source}.captions.parquet"
        self.pairs = f"{pair}/pairs/{{split}}.parquet"
        self.masked_words = f"{pair}/masked_words/{{split}}.parquet"
        self.seen = f"{pair}/seen/{{split}}.parquet"
        self.seen_by_system = f"{pair}/seen/{{split}}/{{system}}.parquet"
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
        self.frequencies = f"{learned}/frequencies.parquet"
        self.word_weights = f"{learned}/q.parquet"

        self.prompted_words = f"{root}/fillers/words.parquet"
        self.first_filler = f"{root}/fillers/first/seed{{seed}}.safetensors"
        self.filler = f"{root}/fillers/{{sight}}/seed{{seed}}.safetensors"

        self.links = f"{learned}/links.parquet"
        self.pharaoh = f"{learned}/links.txt"
        self.degraded_pairs = f"{learned}/btg_degraded/pairs.parquet"
        self.lexicon = f"{learned}/{{btg}}/lexicon.parquet"
        self.ngrams = f"{learned}/btg/ngrams.parquet"
        self.word_classes = f"{learned}/btg/word_classes.parquet"
        self.class_ngrams = f"{learned}/btg/class_ngrams.parquet"
        self.arpa = f"{learned}/btg/ngrams.arpa"
        self.occurrences = f"{learned}/{{btg}}/{{boundaries}}/occurrences/shard{{shard}}.parquet"
        self.reordering_examples = (
            f"{learned}/{{btg}}/{{boundaries}}/meetings/shard{{shard}}.parquet"
        )
        self.phrases = f"{learned}/{{btg}}/{{boundaries}}/phrases.parquet"
        self.moses_phrases = f"{learned}/btg/phrase-table.txt"
        self.reordering = f"{learned}/{{btg}}/{{boundaries}}/reordering.parquet"
        self.untuned = f"{learned}/{{btg}}/{{boundaries}}/untuned"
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
        self.contrasts = f"{pair}/outputs/{run}/{{split}}.contrasts.parquet"
        self.scores = f"{pair}/scores/{run}/{{split}}.{{metric}}.parquet"
        self.tables = {suffix: f"{root}/tables/{{table}}.{suffix}" for suffix in TABLE_FORMATS}
        self.warnings = f"{root}/logs/tables.{{table}}.warnings.json"
        self.report = f"{root}/report.html"

    def of_mixture(self, train: str, val: str | None = None) -> "Paths":
        """The paths for a system that is trained on a mixture, whose name stands for its set."""
        return Paths(*self._corpus, train, val or self.val, is_mixed=True)

    def of_training(self, pattern: str) -> str:
        """The training set's file, among those that each set has under `pattern`."""
        return fill(pattern, split=self.train)

    def of_val(self, pattern: str) -> str:
        """The file of val, among those that each set has under `pattern`."""
        return fill(pattern, split=self.val)

    def imported(self, extractor: str) -> str:
        """Where features that were made elsewhere lie: in one shard for each set."""
        return fill(self.objects, extractor=extractor, shard=0)

    def relevance_of(self, split: str, degraded: bool = False) -> str:
        """A set's d (Eq. 8), from its original words or from its degraded ones."""
        return self.relevance.format(split=split, words="degraded" if degraded else "original")

    def log(self, output: str) -> str:
        """The log of the job that writes `output`: the same path, flattened into logs/."""
        name = output.removeprefix(f"{self.root}/").removesuffix(".parquet")
        return f"{self.root}/logs/{name.replace('/', '.')}.log"
