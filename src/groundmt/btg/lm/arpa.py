"""Language models in the ARPA format."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from unicodedata import normalize

from groundmt.btg.settings import MAX_ORDER
from groundmt.corpus.encoding import RESERVED, UNKNOWN
from groundmt.corpus.text.tokens import escape_once
from groundmt.runtime import InputError
from groundmt.storage.files import stream_lines, write_lines
from groundmt.storage.schemas.phrase_based import NGRAMS, Ngram

_DECLARATION = re.compile(r"ngram\s+(\d+)\s*=\s*(\d+)")
_SECTION = re.compile(r"\\(\d+)-grams:")
_NEVER = -100.0


def export_arpa(ngrams: Path, arpa: Path) -> None:
    """Write the language model as an ARPA file."""
    write_lines(arpa, _arpa_lines(NGRAMS.read(ngrams)))


def import_arpa(arpa: Path, ngrams: Path) -> None:
    """Take the user's ARPA file as the language model."""
    NGRAMS.write(ngrams, read_arpa(arpa), given=arpa)


def _arpa_lines(rows: Sequence[Ngram]) -> Iterator[str]:
    sizes = Counter(len(row.words) for row in rows)
    yield "\\data\\"
    yield from (f"ngram {order}={size}" for order, size in sizes.items())
    for order, section in groupby(rows, key=lambda row: len(row.words)):
        yield f"\n\\{order}-grams:"
        for words, probability, backoff in section:
            entry = f"{probability:.9g}\t{' '.join(words)}"
            yield f"{entry}\t{backoff:.9g}" if order < len(sizes) else entry
    yield "\n\\end\\"


def read_arpa(path: Path) -> list[Ngram]:
    """An ARPA file's n-grams, the shorter first. A missing <unk> is added, as nearly impossible."""
    declared, order = Counter[int](), 0
    rows: dict[tuple[str, ...], Ngram] = {}
    spellings: dict[str, str] = {}
    for number, whole_line in enumerate(stream_lines(path, strip=False), 1):
        line = whole_line.strip(" \t\r\n")
        if line == "\\end\\":
            break
        try:
            if section := _SECTION.fullmatch(line):
                order = _next_order(order, int(section[1]))
            elif order and line:
                # Other white space, such as a no-break space, is a part of a word.
                fields = re.split("[ \t]+", line)
                if order == 1 and len(fields) > 1:
                    _refuse_twin(spellings, fields[1], f"{path}, line {number}")
                _add_entry(rows, fields, order)
            elif declaration := _DECLARATION.fullmatch(line):
                declared[int(declaration[1])] = int(declaration[2])
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}. Export the model again.") from None

    found = Counter(map(len, rows))
    if not found or found != declared:
        raise InputError(
            f"{path} is not a whole ARPA file: its header gives the n-gram counts "
            f"{list(declared.values())}, but it holds {list(found.values())}."
        )
    if any((boundary,) not in rows for boundary in RESERVED[:UNKNOWN]):
        raise InputError(f"{path} lacks <s> or </s>. Train it with sentence boundaries.")
    unknown = RESERVED[UNKNOWN]
    added = [] if (unknown,) in rows else [Ngram([unknown], _NEVER, 0.0)]
    return [*added, *rows.values()]


def _next_order(order: int, announced: int) -> int:
    if announced != order + 1 or announced > MAX_ORDER:
        raise ValueError(f"sections must go up from 1-grams, to at most {MAX_ORDER}-grams")
    return announced


def _refuse_twin(spellings: dict[str, str], word: str, place: str) -> None:
    """Refuse a word that the model has in two Unicode forms. Our text has only one."""
    if spellings.setdefault(normalize("NFC", word), word) != word:
        raise InputError(
            f"{place}: '{word}' is listed in two Unicode forms, such as NFC and NFD. "
            "Normalise the model's text to NFC, and train it again."
        )


def _add_entry(rows: dict[tuple[str, ...], Ngram], fields: list[str], order: int) -> None:
    if len(fields) not in (order + 1, order + 2):
        raise ValueError(f"expected a log probability, {order} words, and perhaps a backoff")
    probability = max(float(fields[0]), _NEVER)
    backoff = float(fields[-1]) if len(fields) > order + 1 else 0.0
    if not (probability <= 0 and abs(backoff) <= -_NEVER):
        raise ValueError("a log probability must be at most 0, and a backoff from -100 to 100")
    given = fields[1 : order + 1]
    words = tuple(w if w in RESERVED else escape_once(normalize("NFC", w)) for w in given)
    if words in rows:
        raise ValueError("this n-gram is listed twice")
    if order > 1 and not (words[:-1] in rows and words[-1:] in rows):
        raise ValueError("this n-gram's context, or its last word, is not listed")
    rows[words] = Ngram(list(words), probability, backoff)
