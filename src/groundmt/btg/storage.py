"""The decoder's tables on disk. They are stored as they are used, and opened by memory map."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import save_file

from groundmt.btg.decoding.inputs import DecoderTables
from groundmt.btg.hashing import SLOT
from groundmt.btg.lm.automaton import CONTEXT, LanguageModel
from groundmt.btg.lm.word_classes import WordClasses
from groundmt.btg.maxent import ReorderingModel
from groundmt.btg.phrase_table import PhraseTable
from groundmt.btg.soundness import require_sound
from groundmt.corpus.encoding import Vocabulary
from groundmt.runtime.kernels import Array
from groundmt.storage.model_folder import share

_WORDS = "words.json"
_PHRASES, _REORDERING = "phrases.safetensors", "reordering.safetensors"
_NGRAMS, _CLASS_NGRAMS = "ngrams.safetensors", "class_ngrams.safetensors"
_WORD_CLASSES = "word_classes.safetensors"
_FILES = {_PHRASES: PhraseTable, _NGRAMS: LanguageModel, _REORDERING: ReorderingModel}
_CLASS_FILES = {_WORD_CLASSES: WordClasses, _CLASS_NGRAMS: LanguageModel}
_TYPES = {"U8": np.uint8, "I32": np.int32, "I64": np.int64, "F32": np.float32, "F64": np.float64}
# safetensors has no structured types, so these fields are stored as plain integers.
_RECORDS = {"sources": SLOT, "edges": SLOT, "weights": SLOT, "contexts": CONTEXT}
_STEP = np.float32(-0.25)
"""A quantised score is a byte times this, so the lowest is -63.75."""


def write_tables(
    phrases: Path,
    reordering: Path,
    ngrams: Path,
    word_classes: Path,
    class_ngrams: Path,
    folder: Path,
    quantize: bool = False,
) -> None:
    """Convert the training artifacts, with only one of them in memory at a time."""
    source, target, classes = Vocabulary(), Vocabulary(), Vocabulary()
    _save(LanguageModel.read(ngrams, target), folder / _NGRAMS)
    _save_phrases(PhraseTable.read(phrases, source, target), folder / _PHRASES, quantize)
    _save(ReorderingModel.read(reordering, source, target), folder / _REORDERING)
    _save(LanguageModel.read(class_ngrams, classes), folder / _CLASS_NGRAMS)
    _save(WordClasses.read(word_classes, target, classes), folder / _WORD_CLASSES)
    words = {"source": list(source.ids), "target": list(target.ids)}
    (folder / _WORDS).write_text(json.dumps(words), encoding="ascii")


def open_tables(folder: Path, classes: bool) -> tuple[DecoderTables, Vocabulary, Vocabulary]:
    """The tables and both vocabularies. Without `classes`, the class model is a neutral one."""
    words = json.loads((folder / _WORDS).read_bytes())
    tables: list[Any] = [table(**_mapped(folder / name)) for name, table in _files(classes).items()]
    if not classes:
        tables += [WordClasses.none(), LanguageModel.none()]
    source, target = Vocabulary(words["source"]), Vocabulary(words["target"])
    require_sound(DecoderTables(*tables), len(target))
    return DecoderTables(*tables), source, target


def share_tables(origin: Path, folder: Path, classes: bool) -> None:
    """Hard-link one model folder's tables into another, since only the systems' cards differ."""
    for name in (*_files(classes), _WORDS):
        share(origin / name, folder / name)


def _files(classes: bool) -> dict[str, Any]:
    return {**_FILES, **(_CLASS_FILES if classes else {})}


def _save_phrases(table: PhraseTable, file: Path, quantize: bool) -> None:
    if quantize:  # Only this table is quantised, since the others are mostly keys and links.
        table = table._replace(scores=(table.scores / _STEP).round().clip(0, 255).astype(np.uint8))
    _save(table, file)


def _save(table: NamedTuple, file: Path) -> None:
    arrays = {
        name: value.view(np.int32) if name in _RECORDS else np.asarray(value)
        for name, value in table._asdict().items()
    }
    save_file(arrays, file)
    file.chmod(file.parent.stat().st_mode & 0o666)  # safetensors lets only the owner read it.


def _mapped(file: Path) -> dict[str, Any]:
    """Map a safetensors file (length, JSON header, data). Its own package would copy the arrays."""
    content = np.asarray(np.memmap(file, mode="c"))
    end_of_header = 8 + int.from_bytes(content[:8].tobytes(), "little")
    fields = {}
    for name, entry in json.loads(content[8:end_of_header].tobytes()).items():
        data = content[end_of_header:][slice(*entry["data_offsets"])]
        array: Array = data.view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
        if array.dtype == np.uint8:  # The decoder is compiled for floats alone.
            array = array * _STEP
        fields[name] = array.view(_RECORDS.get(name, array.dtype)) if array.ndim else array.item()
    return fields
