"""The stage that gives a monolingual set its other side, so that systems can train on it."""

from pathlib import Path

from groundmt.corpus.text.processor import Side, TextProcessor
from groundmt.evaluation.reading import as_the_corpus_has, as_the_model_reads
from groundmt.runtime import tracked
from groundmt.storage.model_folder import Casing
from groundmt.storage.schemas.text import SENTENCES
from groundmt.systems import open_system
from groundmt.systems.opened import RunOptions
from groundmt.systems.whole_lines import WholeLines
from groundmt.vision.store import scenes_of

_LINES_AT_ONCE = 2000


def translate_monolingual(
    model: Path,
    given: Path,
    given_text: Path,
    of_training: Path,
    sentences: Path,
    side: Side,
    search: dict[str, object],
    max_words: int,
    protect: bool,
    objects: list[Path] | None = None,
    threads: int = 1,
    device: str = "cpu",
) -> None:
    """Translate the `given` sentences, and write them like those `of_training` on this `side`.

    A line of over `max_words` is left empty, since cleaning would drop its pair.
    """
    system = open_system(model, RunOptions(search, threads, device, trust_code=True))
    reading, writing = (TextProcessor.of(system.card, each) for each in ("source", "target"))
    rows, lines, corpus = (
        SENTENCES.read(given),
        WholeLines(system, protect),
        _processor(of_training, side),
    )
    tokens = {row.line: row.tokens for row in rows}
    sources = as_the_model_reads(reading, _processor(given, "source"), tokens, given_text)
    sources = [
        source if len(row.tokens) <= max_words else []
        for row, source in zip(rows, sources, strict=True)
    ]
    scenes = scenes_of(objects, [row.image for row in rows])
    parts = (slice(start, start + _LINES_AT_ONCE) for start in range(0, len(rows), _LINES_AT_ONCE))
    results = (best for part in parts for (best,) in lines.translate(sources[part], scenes[part]))
    translated = [
        row._replace(tokens=as_the_corpus_has(writing, corpus, best.tokens))
        for row, best in zip(tracked(rows, "Translating"), results, strict=True)
    ]
    about = SENTENCES.about(of_training) | {"split": SENTENCES.about(given)["split"]}
    SENTENCES.write(sentences, translated, **about, search=search)


def _processor(sentences: Path, side: Side) -> TextProcessor:
    about = SENTENCES.about(sentences)
    casing = Casing.parse(about["casing"]) if about["casing"] else None
    return TextProcessor(about["tokenizer"], about["language"], casing, side, about["text_rules"])
