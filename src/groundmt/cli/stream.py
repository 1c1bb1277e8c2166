"""Standard input through a model, batch by batch, as its lines arrive."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from groundmt.corpus.pictures.files import read_image_list
from groundmt.storage.files import arriving_lines, decode_lines, require_equal_lengths
from groundmt.systems.translator import Translator
from groundmt.vision.store import Scene

INPUT = "standard input"


class InputBatch(NamedTuple):
    """Lines of standard input that arrived together, as tokens, with their scenes."""

    sentences: list[list[str]]
    scenes: list[Scene] | None


def batches(
    translator: Translator, images: Path | None, features: Path | None, degrade: bool, tags: bool
) -> Iterator[InputBatch]:
    """Read standard input, and yield its lines as soon as some have arrived."""
    names, folder = (read_image_list(images), images.parent) if images else (None, Path())
    scenes, start = translator.scenes(names, folder, features), 0
    for batch, is_last in arriving_lines(sys.stdin.fileno()):
        end = start + len(batch)
        if scenes is not None and (is_last or end > len(scenes)):
            require_equal_lengths({INPUT: range(end), images or features: scenes})
        if batch:
            lines = decode_lines(batch, INPUT, start + 1)
            sentences = translator.read(lines, INPUT, start + 1, degrade=degrade, tags=tags)
            yield InputBatch(sentences, scenes[start:end] if scenes else None)
        start = end


def translated(
    translator: Translator, given: Iterable[InputBatch], nbest: int | None, detokenize: bool
) -> Iterator[str]:
    """The output lines: each sentence's best translation, or its n-best list."""
    write = translator.target.write
    lists = (found for batch in given for found in translator.lines.translate(*batch, nbest or 1))
    for number, found in enumerate(lists):
        if not nbest:
            yield write(found[0].tokens)
            continue
        for translation in found:
            yield translation.nbest_line(number, write(translation.tokens) if detokenize else None)
