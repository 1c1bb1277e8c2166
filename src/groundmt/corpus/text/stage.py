"""The stage that reads and tokenises one set in one language."""

from pathlib import Path

from groundmt.corpus.pictures.files import read_image_list
from groundmt.corpus.sentence_files import read_sentences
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

    With a `manifest`, only the sentences stay whose picture can be read. Raw text is cased as the
    sentences `of_training` are.
    """
    lines = {path: read_sentences(path) for path in (source, text, *(references or []))}
    if image_list:
        lines[image_list] = read_image_list(image_list)
    require_equal_lengths(lines)
    images = lines[image_list] if image_list else [None] * len(lines[text])
    processor = TextProcessor(tokenizer, lang, side=side)
    texts = [processor.read(lines[path], path) for path in (text, *(references or []))]
    rows = [
        Sentence(f"{split}:{line}", split, line, image, tokens, alternatives)
        for line, (image, tokens, *alternatives) in enumerate(zip(images, *texts, strict=True), 1)
    ]
    if not rows:
        raise InputError(f"{text} has no sentence.")
    if manifest:
        present = {row.image for row in PICTURES.read(manifest) if row.file}
        rows = [row for row in rows if row.image in present]
        if not (rows or may_be_emptied):
            raise InputError(f"{text} has no sentence with a picture.")
    log.info("%s: %d sentences", split, len(rows))
    casing = _truecase(rows, processor.language, of_training) if tokenizer == "raw" else None
    written = {"tokenizer": tokenizer, "text_rules": processor.rules, "casing": casing}
    SENTENCES.write(sentences, rows, language=lang, **written, train=train, split=split)


def _truecase(rows: list[Sentence], language: Language, of_training: Path | None) -> Casing:
    """Give each first word its usual case, and return the casing that says which that is."""
    if of_training:
        casing = Casing.parse(SENTENCES.about(of_training)["casing"])
    else:
        casing = learn_casing((row.tokens for row in rows), language)
    truecased = Truecaser(language, casing).truecased
    for row in rows:
        for tokens in (row.tokens, *row.alternatives):
            tokens[:] = truecased(tokens)
    return casing
