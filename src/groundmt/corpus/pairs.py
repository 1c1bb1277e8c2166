"""Stages that read a corpus's text and pair its languages."""

from collections import defaultdict
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from groundmt.corpus.pictures.files import read_image_list
from groundmt.corpus.settings import CleaningSettings
from groundmt.corpus.text.processor import TextProcessor, learn_casing
from groundmt.corpus.text.tokens import to_text, tokenize
from groundmt.runtime.errors import InputError
from groundmt.runtime.progress import first_few, log
from groundmt.settings.base import Settings
from groundmt.settings.shared import Tokenizer
from groundmt.storage.files import read_lines, require_equal_lengths
from groundmt.storage.model_folder import Languages
from groundmt.storage.schemas.pictures import PICTURES
from groundmt.storage.schemas.text import PAIRS, SENTENCES, Pair, Sentence

_SMALL_CORPUS = 1000


class SplitFiles(Settings):
    """The files of one split in one language."""

    text: Path
    source: Path
    """The source text, whose length all the others must have."""
    references: list[Path]
    image_list: Path | None


def tokenize_corpus(
    sentences: Path,
    splits: dict[str, SplitFiles],
    train: str,
    lang: str,
    tokenizer: Tokenizer,
    manifests: list[Path] | None = None,
    val: str | None = None,
) -> None:
    """Tokenise every split. With manifests, keep only sentences whose picture can be read."""
    rows = [
        sentence
        for split, files in splits.items()
        for sentence in _read_split(split, files, lang, tokenizer)
    ]
    if manifests:
        present = {row.image for path in manifests for row in PICTURES.read(path) if row.file}
        rows = [row for row in rows if row.image in present]
    for split, files in splits.items():
        count = sum(row.split == split for row in rows)
        log.info("%s: %d sentences", split, count)
        if not (count or manifests):
            raise InputError(f"{files.text} has no sentence.")
        # A test set's pictures may be yet to fetch. That stops only the jobs that use the set.
        if not count and split in (train, val):
            raise InputError(f"{files.text} has no sentence with a picture.")
    casing = None
    if tokenizer == "raw":
        casing = learn_casing(row.tokens for row in rows if row.split == train)
        truecased = TextProcessor(tokenizer, lang, casing).truecased
        for row in rows:
            for tokens in (row.tokens, *row.alternatives):
                tokens[:] = truecased(tokens)
    SENTENCES.write(sentences, rows, language=lang, tokenizer=tokenizer, casing=casing, train=train)


def _read_split(split: str, files: SplitFiles, lang: str, tokenizer: Tokenizer) -> list[Sentence]:
    lines = {path: read_lines(path) for path in (files.source, files.text, *files.references)}
    if files.image_list:
        lines[files.image_list] = read_image_list(files.image_list)
    require_equal_lengths(lines)
    images = lines[files.image_list] if files.image_list else [None] * len(lines[files.text])
    texts = [
        tokenize(lines[path], tokenizer, lang, path) for path in (files.text, *files.references)
    ]
    return [
        Sentence(f"{split}:{line}", split, line, image, tokens, alternatives)
        for line, (image, tokens, *alternatives) in enumerate(zip(images, *texts, strict=True), 1)
    ]


def pair_sentences(source: Path, target: Path, pairs: Path, settings: CleaningSettings) -> None:
    """Join the two languages, and drop the training pairs that cannot be translations."""
    source_about, target_about = SENTENCES.about(source), SENTENCES.about(target)
    train = source_about["train"]
    targets = {sentence.id: sentence for sentence in SENTENCES.read(target)}
    rows = []
    dropped = defaultdict(list)
    for sentence in SENTENCES.read(source):
        if not (other := targets.get(sentence.id)):
            continue  # It is of a test that this language lacks.
        fault = _fault(len(sentence.tokens), len(other.tokens), settings)
        if fault and sentence.split == train:
            dropped[fault].append(sentence.line)
            continue
        rows.append(
            Pair(
                sentence.id, sentence.split, sentence.image, sentence.tokens, other.tokens,
                other.alternatives,
            )
        )  # fmt: skip
    for fault, lines in dropped.items():
        log.info("Dropped %d training pairs %s, at lines %s", len(lines), fault, first_few(lines))
    _describe(rows, train)
    sides = {"source": source_about, "target": target_about}
    PAIRS.write(
        pairs,
        rows,
        settings=settings,
        source=source_about["language"],
        target=target_about["language"],
        tokenizer=source_about["tokenizer"],
        casing={side: about["casing"] for side, about in sides.items() if about.get("casing")},
        train=train,
        dropped=dropped,
    )


def _fault(source_words: int, target_words: int, settings: CleaningSettings) -> str | None:
    shorter, longer = sorted((source_words, target_words))
    if shorter == 0:
        return "with an empty side"
    if longer > settings.max_words:
        return f"of over {settings.max_words} words"
    if longer > settings.max_ratio * shorter:
        return f"with a length ratio over {settings.max_ratio:g}"
    return None


def _describe(rows: list[Pair], train: str) -> None:
    size = sum(row.split == train for row in rows)
    if not size:
        raise InputError("No training pair is left. See the log, and the `cleaning` settings.")
    if size < _SMALL_CORPUS:
        log.warning("Only %d training pairs: expect poor translations", size)
    repeated, seen = repeats(rows, train)
    log.info("%d training pairs, of which %d repeat an earlier one", size, repeated)
    if seen:
        log.info("%d val or test sources are also in training: %s", len(seen), first_few(seen))


def repeats(rows: list[Pair], train: str) -> tuple[int, list[str]]:
    """How many training pairs repeat an earlier one, and the other pairs with a training source."""
    training = [(" ".join(row.source), " ".join(row.target)) for row in rows if row.split == train]
    sources = {source for source, _ in training}
    seen = [row.id for row in rows if row.split != train and " ".join(row.source) in sources]
    return len(training) - len(set(training)), seen


def pair_table(pairs: Path, split: str | None = None) -> pa.Table:
    """The pairs of one split; of the training split unless another is named."""
    table = PAIRS.table(pairs)
    return table.filter(pc.equal(table["split"], split or PAIRS.about(pairs)["train"]))


def read_pairs(pairs: Path, split: str | None = None) -> list[Pair]:
    return PAIRS.rows(pair_table(pairs, split))


def languages_of(pairs: Path) -> Languages:
    return Languages.among(PAIRS.about(pairs).items())


def references_of(pairs: list[Pair]) -> list[list[str]]:
    """All the references of each pair, as text to score against."""
    return [[to_text(tokens) for tokens in (pair.target, *pair.alternatives)] for pair in pairs]


def line_of(id: str) -> int:
    """A sentence's line in its split's files, from 1."""
    return int(id.rpartition(":")[2])
