"""Unit word vectors, so that a dot product is the paper's cosine similarity."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from groundmt.storage.schemas.grounding import WORD_VECTORS


@dataclass(frozen=True)
class WordVectors:
    """A vector for each word. Index it with a list of words to get their matrix."""

    model: str
    rows: dict[str, int]
    matrix: NDArray[np.float32]
    revision: str = ""
    """The hub's commit of the model."""

    @classmethod
    def of(
        cls, model: str, words: Iterable[str], matrix: NDArray[np.float32], revision: str = ""
    ) -> Self:
        """Scale each word's vector to length 1."""
        lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
        unit = matrix / np.maximum(lengths, np.finfo(np.float32).tiny)
        return cls(model, {word: row for row, word in enumerate(words)}, unit, revision)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Open stored vectors."""
        table, about = WORD_VECTORS.table(path), WORD_VECTORS.about(path)
        matrix = table["vector"].combine_chunks().flatten().to_numpy().reshape(-1, about["width"])
        return cls.of(about["model"], table["word"].to_pylist(), matrix, about.get("revision", ""))

    @property
    def origin(self) -> dict[str, str]:
        """The model and revision behind the vectors, for the metadata of derived artifacts."""
        return {"model": self.model, "revision": self.revision}

    def write(self, path: Path) -> None:
        """Store the vectors, with the model that made them."""
        width = self.matrix.shape[1]
        vectors = pa.FixedSizeListArray.from_arrays(self.matrix.ravel(), width)
        columns = {"word": list(self.rows), "vector": vectors}
        WORD_VECTORS.write_columns(path, columns, **self.origin, width=width)

    def __getitem__(self, words: Sequence[str]) -> NDArray[np.float32]:
        return self.matrix[[self.rows[word] for word in words]]
