"""The stage that reads and tokenises every split of one language."""

from pathlib import Path

from groundmt.corpus.pictures.files import read_image_list
from groundmt.corpus.text.processor import TextProcessor, learn_casing
from groundmt.corpus.text.tokens import tokenize
from groundmt.runtime import InputError, log
from groundmt.settings.base import Settings
from groundmt.settings.shared import Tokenizer
from groundmt.storage.files import read_lines, require_equal_lengths
from groundmt.storage.schemas.pictures import PICTURES
from groundmt.storage.schemas.text import SENTENCES, Sentence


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
    rows = [row for split in splits for row in _read_split(split, splits[split], lang, tokenizer)]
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
