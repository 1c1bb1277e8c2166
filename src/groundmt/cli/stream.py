"""Standard input through a model, batch by batch, as its lines arrive."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from groundmt.corpus.pictures.files import read_image_list
from groundmt.storage.files import arriving_lines, decode_lines, read_lines, require_equal_lengths
from groundmt.systems.translator import Translator
from groundmt.vision.store import Scene

_INPUT = "standard input"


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
            require_equal_lengths({_INPUT: range(end), images or features: scenes})
        if batch:
            lines = decode_lines(batch, _INPUT, start + 1)
            sentences = translator.read(lines, _INPUT, start + 1, degrade=degrade, tags=tags)
            yield InputBatch(sentences, scenes[start:end] if scenes else None)
        start = end


def translated(
    translator: Translator, given: Iterable[InputBatch], nbest: int | None
) -> Iterator[str]:
    """The output lines: each sentence's best translation, or its n-best list."""
    lists = (found for batch in given for found in translator.system.translate(*batch, nbest or 1))
    for number, found in enumerate(lists):
        if nbest:
            yield from (translation.nbest_line(number) for translation in found)
        else:
            yield translator.target.write(found[0].tokens)


def forced(translator: Translator, given: Iterable[InputBatch], file: Path) -> Iterator[str]:
    """Score the translations in a file. All is read first, so unequal files give no output."""
    whole, lines = list(given), read_lines(file)
    sentences = [tokens for batch in whole for tokens in batch.sentences]
    scenes = [scene for batch in whole for scene in batch.scenes or ()]
    require_equal_lengths({_INPUT: sentences, file: lines})
    scored = translator.system.force(sentences, scenes, list(translator.target.read(lines, file)))
    return (translation.nbest_line(number) for number, translation in enumerate(scored))
