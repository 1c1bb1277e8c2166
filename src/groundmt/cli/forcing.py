"""`translate --force`: scores given translations, which may be an n-best list of our own."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from groundmt.cli.stream import INPUT, InputBatch
from groundmt.corpus.text.processor import TextProcessor
from groundmt.corpus.text.raw import JOINER
from groundmt.corpus.text.tokenizers import each_tokenized
from groundmt.corpus.text.tokens import ESCAPE, MOSES_ESCAPE, escape_once
from groundmt.runtime import InputError, log
from groundmt.storage.files import read_lines, require_equal_lengths
from groundmt.systems.translator import Translator

_NBEST_LINE = re.compile(r"(\d{1,18}) \|\|\| (.*?) \|\|\| [^|]* \|\|\| [-+.\w]+")


def forced(
    translator: Translator, given: Iterable[InputBatch], file: Path, detokenize: bool
) -> Iterator[str]:
    """The lines of an n-best list. All is read first, so unequal files give no output."""
    whole, lines = list(given), read_lines(file)
    sentences = [tokens for batch in whole for tokens in batch.sentences]
    scenes = [scene for batch in whole for scene in batch.scenes or ()]
    entries = [entry for line in lines if (entry := _NBEST_LINE.fullmatch(line))]
    if is_list := bool(lines) and len(entries) == len(lines):
        numbers, lines = [int(entry[1]) for entry in entries], [entry[2] for entry in entries]
        if max(numbers) >= len(sentences):
            raise InputError(
                f"{file} has translations of line {max(numbers)}, counting from 0, but {INPUT} has "
                f"{len(sentences)} lines. Give the source that the list was made from."
            )
    else:
        require_equal_lengths({INPUT: sentences, file: lines})
        numbers = list(range(len(lines)))
    scored = translator.lines.force(
        [sentences[number] for number in numbers],
        [scenes[number] for number in numbers] if scenes else [],
        _tokens(lines, translator.target, file, is_list),
    )
    for number, translation in zip(numbers, scored, strict=True):
        written = translator.target.write(translation.tokens) if detokenize else None
        yield translation.nbest_line(number, written)


def _tokens(lines: list[str], target: TextProcessor, file: Path, is_list: bool) -> list[list[str]]:
    """Tokenise the translations, unless they are tokens already."""
    text = "\n".join(lines)
    if target.tokenizer == "raw":
        are_tokens = JOINER in text or ESCAPE.search(text)
    else:
        is_escaped_by_moses = target.tokenizer == "moses" and MOSES_ESCAPE.search(text)
        are_tokens = is_list or is_escaped_by_moses or ESCAPE.search(text)
    if not are_tokens:
        return list(target.read(lines, file))
    if not is_list:
        log.info("%s has a tokeniser's marks, so it is taken as tokens", file)
    return list(each_tokenized(lines, lambda line: escape_once(line).split(), file))
