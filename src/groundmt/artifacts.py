"""Every Parquet file that passes between stages: its schema, an atomic write, a checked read.

Rows carry a sentence id ("val:12" is line 12 of the split "val") or an image name, and joins use
these, never a row's position. Tokens are escaped as `corpus.tokens` describes.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic_core import to_json

from groundmt.errors import InputError
from groundmt.files import written_atomically

Row = TypeVar("Row", bound=tuple[Any, ...])
Columns = Mapping[str, Any]
Box = list[float]
"""Left, top, right and bottom, as fractions of the picture."""

_METADATA_KEY = b"groundmt"


@dataclass(frozen=True)
class Artifact(Generic[Row]):
    """A kind of file: rows of one named tuple, and the Arrow type of each of its fields."""

    kind: str
    row: type[Row]
    types: tuple[pa.DataType, ...]
    format: int = 1
    group_rows: int | None = None
    """The size of a row group, the least that can be read alone."""

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(zip(self.row._fields, self.types, strict=True))  # type: ignore[attr-defined]

    def write(self, path: Path, rows: Iterable[Row], **about: object) -> None:
        """`about` holds the settings that made the file, and any figures that describe it."""
        columns = list(zip(*rows, strict=True)) or [()] * len(self.types)
        self.write_columns(path, dict(zip(self.schema.names, columns, strict=True)), **about)

    def write_columns(self, path: Path, columns: Columns, **about: object) -> None:
        with self.writing(path, **about) as append:
            append(columns)

    @contextmanager
    def writing(self, path: Path, **about: object) -> Iterator[Callable[[Columns], None]]:
        """Yield a function that appends rows, for a file too large to hold in memory."""
        metadata = to_json({"kind": self.kind, "format": self.format, **about})
        schema = self.schema.with_metadata({_METADATA_KEY: metadata})
        with (
            written_atomically(path) as new,
            pq.ParquetWriter(new, schema, compression="zstd", write_page_checksum=True) as writer,
        ):
            yield lambda columns: writer.write_table(
                pa.table(dict(columns), schema=schema), self.group_rows
            )

    def read(self, path: Path) -> list[Row]:
        return self.rows(self.table(path))

    def rows(self, table: pa.Table) -> list[Row]:
        columns = [column.to_pylist() for column in table.columns]
        return [self.row(*values) for values in zip(*columns, strict=True)]

    def table(self, path: Path, columns: list[str] | None = None) -> pa.Table:
        with self._opened(path) as file:
            return file.read(columns, use_threads=False)

    def batches(self, path: Path, rows: int = 100_000) -> Iterator[pa.RecordBatch]:
        with self._opened(path) as file:
            yield from file.iter_batches(rows, use_threads=False)

    def batches_holding(self, path: Path, keys: Set[str], rows: int) -> Iterator[pa.RecordBatch]:
        """Skip the row groups that have none of `keys` in their first column."""
        with self._opened(path) as file:
            for group in range(file.num_row_groups):
                first = file.read_row_group(group, self.schema.names[:1], use_threads=False)
                if not keys.isdisjoint(first[0].to_pylist()):
                    yield from file.iter_batches(rows, [group], use_threads=False)

    def size(self, path: Path) -> int:
        with self._opened(path) as file:
            return int(file.metadata.num_rows)

    def about(self, path: Path) -> dict[str, Any]:
        with self._opened(path) as file:
            return _about(file)

    @contextmanager
    def _opened(self, path: Path) -> Iterator[pq.ParquetFile]:
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                about = _about(file)
                if about.get("kind") != self.kind:
                    raise InputError(f"{path} is not a groundmt '{self.kind}' file.")
                if about["format"] > self.format:
                    raise InputError(f"{path} is of a newer format. Upgrade groundmt to read it.")
                if not file.schema_arrow.equals(self.schema):
                    raise pa.ArrowInvalid("its columns have changed")
                yield file
        except (OSError, pa.ArrowException, json.JSONDecodeError, UnicodeDecodeError) as error:
            raise InputError(
                f"{path} is missing or damaged ({error}). Delete it and run the workflow again."
            ) from error


def _about(file: pq.ParquetFile) -> dict[str, Any]:
    return dict(json.loads((file.schema_arrow.metadata or {}).get(_METADATA_KEY, "{}")))


_TEXT, _INT, _REAL, _FLAG = pa.string(), pa.int32(), pa.float32(), pa.bool_()
_TEXTS, _INTS, _REALS, _FLAGS = map(pa.list_, (_TEXT, _INT, _REAL, _FLAG))
_BOXES = pa.list_(_REALS)


class Picture(NamedTuple):
    image: str
    file: str | None
    """Relative to the folder of pictures that holds it; None if missing or damaged."""
    sha256: str | None


class Sentence(NamedTuple):
    id: str
    split: str
    line: int
    image: str | None
    tokens: list[str]
    alternatives: list[list[str]]
    """Further references."""


class Pair(NamedTuple):
    id: str
    split: str
    image: str | None
    source: list[str]
    target: list[str]
    alternatives: list[list[str]]


class Mentions(NamedTuple):
    """The Entities phrases of one sentence, as spans of its own tokens."""

    id: str
    starts: list[int]
    ends: list[int]
    categories: list[str]
    boxes: list[Box]
    """The boxes of all its phrases together."""


class GoldBoxes(NamedTuple):
    image: str
    categories: list[str]
    boxes: list[Box]


class Degraded(NamedTuple):
    id: str
    tokens: list[str]
    masked: list[bool]
    annotated: bool


class TagEntry(NamedTuple):
    word: str
    context: str
    """Empty for any."""
    category: str | None


class MaskedWords(NamedTuple):
    id: str
    words: list[str]
    """The reference's words that are aligned to masked source words."""


class NounCount(NamedTuple):
    """A name that an open-vocabulary detector is asked for."""

    noun: str
    occurrences: int
    """In the training captions."""


class Objects(NamedTuple):
    """A picture's objects, the most confident first."""

    image: str
    labels: list[str]
    attributes: list[str | None]
    scores: list[float]
    boxes: list[Box]
    features: Any
    """Float16, [objects × width], flattened."""


class WordVector(NamedTuple):
    word: str
    vector: Any


class Similarity(NamedTuple):
    id: str
    split: str
    image: str
    oss: list[float]


class Relevance(NamedTuple):
    id: str
    d: list[bool]


class Frequency(NamedTuple):
    word: str
    frequency: int


class WordWeights(NamedTuple):
    id: str
    tvs: list[float]
    q: list[float]


class Links(NamedTuple):
    """Source word `source[k]` is linked to target word `target[k]`."""

    id: str
    source: list[int]
    target: list[int]


class WordPair(NamedTuple):
    """A word with no link is paired with <unk>."""

    source: str
    target: str
    source_given_target: float
    target_given_source: float


class Occurrence(NamedTuple):
    """A phrase pair in one place. Spaces join its words, and its lexical weights are logs."""

    source: str
    target: str
    source_given_target: float
    target_given_source: float


class Meeting(NamedTuple):
    """Two neighbouring blocks, by their edge words. The left one is first in the source."""

    line: int
    inverted: bool
    width: int
    """The source words of both."""
    punctuated: bool
    left_source_first: str
    left_source_last: str
    left_target_first: str
    left_target_last: str
    right_source_first: str
    right_source_last: str
    right_target_first: str
    right_target_last: str


class PhrasePair(NamedTuple):
    """The pairs of one source phrase stand together."""

    source: list[str]
    target: list[str]
    scores: list[float]
    """Logs of p(source|target), p(target|source), and the lexical weights in the same order."""


class ReorderingWeight(NamedTuple):
    template: int
    first: str | None
    second: str | None
    weight: float


class Ngram(NamedTuple):
    words: list[str]
    log10_probability: float
    log10_backoff: float


class Epoch(NamedTuple):
    """A point of a learning curve. Updates count from the start, and CPU seconds do not."""

    epoch: int
    updates: int
    rate: float
    loss: float
    val_bleu: float
    seconds: float


class Output(NamedTuple):
    id: str
    shuffle: int
    """0 for the sentence's own picture; otherwise which shuffle of the pictures it was given."""
    text: str
    score: float


class Attended(NamedTuple):
    """The objects that a model saw with a sentence, and each source word's weight on each."""

    id: str
    labels: list[str]
    boxes: list[Box]
    weights: list[list[float]]


class Score(NamedTuple):
    target: str
    system: str
    set: str
    metric: str
    seed: int
    value: float
    signature: str
    statistics: list[list[int]]
    """For each sentence. BLEU: n-gram matches, n-gram totals, the reference length. Recovery: words
    found and wanted. Meteor: the score times 10,000. Awareness: that, and each shuffle's.
    """


class WindowShare(NamedTuple):
    window: int
    share: float
    """The percentage of training inversions that the window allows."""
    share_with_punctuation_rule: float


PICTURES = Artifact("pictures", Picture, (_TEXT, _TEXT, _TEXT))
SENTENCES = Artifact("sentences", Sentence, (_TEXT, _TEXT, _INT, _TEXT, _TEXTS, pa.list_(_TEXTS)))
PAIRS = Artifact("pairs", Pair, (_TEXT, _TEXT, _TEXT, _TEXTS, _TEXTS, pa.list_(_TEXTS)))
MENTIONS = Artifact("mentions", Mentions, (_TEXT, _INTS, _INTS, _TEXTS, _BOXES))
GOLD_BOXES = Artifact("gold_boxes", GoldBoxes, (_TEXT, _TEXTS, _BOXES))
DEGRADED = Artifact("degraded", Degraded, (_TEXT, _TEXTS, _FLAGS, _FLAG))
TAG_LEXICON = Artifact("tag_lexicon", TagEntry, (_TEXT, _TEXT, _TEXT))
MASKED_WORDS = Artifact("masked_words", MaskedWords, (_TEXT, _TEXTS))
NOUNS = Artifact("nouns", NounCount, (_TEXT, _INT))
OBJECTS = Artifact(
    "objects",
    Objects,
    (_TEXT, _TEXTS, _TEXTS, _REALS, _BOXES, pa.list_(pa.float16())),
    group_rows=4,
)
WORD_VECTORS = Artifact("word_vectors", WordVector, (_TEXT, _REALS))
SIMILARITY = Artifact("similarity", Similarity, (_TEXT, _TEXT, _TEXT, _REALS))
RELEVANCE = Artifact("relevance", Relevance, (_TEXT, _FLAGS))
FREQUENCIES = Artifact("frequencies", Frequency, (_TEXT, _INT))
WORD_WEIGHTS = Artifact("word_weights", WordWeights, (_TEXT, _REALS, _REALS))
LINKS = Artifact("links", Links, (_TEXT, _INTS, _INTS))
LEXICON = Artifact("lexicon", WordPair, (_TEXT, _TEXT, _REAL, _REAL))
OCCURRENCES = Artifact("occurrences", Occurrence, (_TEXT, _TEXT, _REAL, _REAL))
MEETINGS = Artifact("meetings", Meeting, (_INT, _FLAG, _INT, _FLAG, *[_TEXT] * 8))
PHRASES = Artifact("phrases", PhrasePair, (_TEXTS, _TEXTS, _REALS))
REORDERING = Artifact("reordering", ReorderingWeight, (_INT, _TEXT, _TEXT, _REAL))
NGRAMS = Artifact("ngrams", Ngram, (_TEXTS, _REAL, _REAL))
CURVE = Artifact("curve", Epoch, (_INT, _INT, *[_REAL] * 4))
OUTPUTS = Artifact("outputs", Output, (_TEXT, _INT, _TEXT, pa.float64()))
ATTENTION = Artifact("attention", Attended, (_TEXT, _TEXTS, _BOXES, pa.list_(_REALS)))
SCORES = Artifact(
    "scores", Score, (_TEXT, _TEXT, _TEXT, _TEXT, _INT, pa.float64(), _TEXT, pa.list_(_INTS))
)
WINDOW_SHARES = Artifact("window_shares", WindowShare, (_INT, _REAL, _REAL))
