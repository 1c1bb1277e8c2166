"""The stage that reads and tokenises one set in one language."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from groundmt.corpus.pictures.files import read_image_list
from groundmt.corpus.sentence_files import stream_sentences
from groundmt.corpus.text.casing import Truecaser, learn_casing
from groundmt.corpus.text.languages import Language
from groundmt.corpus.text.processor import Side, TextProcessor
from groundmt.runtime import InputError, log
from groundmt.settings.shared import Tokenizer
from groundmt.storage.files import require_equal_lengths
from groundmt.storage.model_folder import Casing
from groundmt.storage.schemas.pictures import PICTURES
from groundmt.storage.schemas.text import SENTENCES, Sentence


def tokenize_set(
    text: Path,
    source: Path,
    sentences: Path,
    split: str,
    train: str,
    lang: str,
    tokenizer: Tokenizer,
    references: list[Path] | None = None,
    image_list: Path | None = None,
    manifest: Path | None = None,
    of_training: Path | None = None,
    may_be_emptied: bool = False,
    side: Side = "target",
) -> None:
    """Tokenise a set's text and its further references, which must all be as long as `source`.

    With a `manifest`, sentences with no readable picture are dropped. Raw text takes its casing
    from the tokenised training set, `of_training`.
    """
    files = text, *(references or [])
    images = _images_of_lines((source, *files), image_list)
    if not images:
        raise InputError(f"{text} has no sentence.")
    processor = TextProcessor(tokenizer, lang, side=side)
    texts = [processor.read(stream_sentences(path), path) for path in files]
    rows = (
        Sentence(f"{split}:{line}", split, line, image, tokens, alternatives)
        for line, (image, tokens, *alternatives) in enumerate(zip(images, *texts, strict=True), 1)
    )
    if manifest:
        present = {row.image for row in PICTURES.read(manifest) if row.file}
        if present.isdisjoint(images) and not may_be_emptied:
            raise InputError(f"{text} has no sentence with a picture.")
        rows = (row for row in rows if row.image in present)
    about = {"language": lang, "tokenizer": tokenizer, "text_rules": processor.rules}
    about |= {"train": train, "split": split}
    if tokenizer == "raw":
        with SENTENCES.draft(rows) as draft:
            casing = _casing(draft, processor.language, of_training)
            truecased = _truecased(draft, Truecaser(processor.language, casing))
            SENTENCES.write(sentences, truecased, **about, casing=casing)
    else:
        SENTENCES.write(sentences, rows, **about, casing=None)
    log.info("%s: %d sentences", split, SENTENCES.size(sentences))


def _images_of_lines(texts: Sequence[Path], image_list: Path | None) -> Sequence[str | None]:
    """Each line's picture, if any. Files that differ in length are refused before any work."""
    has_text = {path: list(map(bool, stream_sentences(path))) for path in dict.fromkeys(texts)}
    listed = {image_list: read_image_list(image_list)} if image_list else {}
    require_equal_lengths({**has_text, **listed})
    return listed[image_list] if image_list else [None] * len(has_text[texts[0]])


def _casing(draft: Path, language: Language, of_training: Path | None) -> Casing:
    """Each word's usual case, which is learned from the training set alone."""
    if of_training:
        return Casing.parse(SENTENCES.about(of_training)["casing"])
    return learn_casing((row.tokens for row in SENTENCES.stream(draft)), language)


def _truecased(draft: Path, truecaser: Truecaser) -> Iterator[Sentence]:
    """The sentences, with each first word in its usual case."""
    for row in SENTENCES.stream(draft):
        tokens, *alternatives = map(truecaser.truecased, (row.tokens, *row.alternatives))
        yield row._replace(tokens=tokens, alternatives=alternatives)
