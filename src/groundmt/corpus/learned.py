"""The sentences that a model has learned from, as digests. Its folder keeps them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from safetensors.numpy import load_file, save

from groundmt.corpus.sameness import EMPTY, SentenceDigests, digests_of_lines, digests_of_tokens
from groundmt.corpus.sentence_files import stream_sentences
from groundmt.storage import model_folder
from groundmt.storage.artifact import Artifact
from groundmt.storage.schemas.text import PAIRS

_NONE: SentenceDigests = np.zeros(0, np.uint64)


class Learned(NamedTuple):
    """The sorted digests of the sources and translations that have shaped a model."""

    trained: SentenceDigests = _NONE
    tuned: SentenceDigests = _NONE
    """The sentences of val, which are no leak where val itself is scored."""
    is_complete: bool = True
    """False if the model has also learned from text that we do not know."""

    @classmethod
    def of_pairs(cls, trained: Iterable[Path] = (), tuned: Iterable[Path] = ()) -> Self:
        """Both sides of these files of pairs."""
        trained_on, tuned_on = (
            _distinct(each for file in files for each in _of_pairs(file))
            for files in (trained, tuned)
        )
        return cls(trained_on, tuned_on)

    @classmethod
    def of_tokens(cls, artifact: Artifact[Any], files: Iterable[Path]) -> Self:
        """Training on the column `tokens` of these files."""
        batches = (batch for file in files for batch in artifact.batches(file))
        return cls(_distinct(digests_of_tokens(batch["tokens"]) for batch in batches))

    @classmethod
    def of_lines(cls, files: Iterable[Path]) -> Self:
        """Training on these files of text."""
        return cls(_distinct(digests_of_lines(stream_sentences(file)) for file in files))

    @classmethod
    def of_model(cls, folder: Path) -> "Learned":
        """What a model folder and its parts have recorded."""
        own = cls(is_complete=False)
        if (file := folder / model_folder.LEARNED_FILE).exists():
            with model_folder.reading(folder):
                arrays = load_file(file)
                own = cls(arrays["trained"], arrays["tuned"], bool(arrays["is_complete"].all()))
        return own.plus(*map(cls.of_model, model_folder.part_folders(folder)))

    def plus(self, *others: "Learned") -> "Learned":
        """All that this and the others have learned from."""
        trained, tuned, are_complete = zip(self, *others, strict=True)
        return Learned(_distinct(trained), _distinct(tuned), all(are_complete))

    def as_file(self) -> model_folder.Copies:
        """The file for a model folder."""
        arrays = self._asdict() | {"is_complete": np.array([self.is_complete])}
        return {model_folder.LEARNED_FILE: save(arrays)}


def _of_pairs(file: Path) -> Iterator[SentenceDigests]:
    for batch in PAIRS.batches(file):
        columns = batch["source"], batch["target"], batch["alternatives"].flatten()
        yield from map(digests_of_tokens, columns)


def _distinct(parts: Iterable[SentenceDigests]) -> SentenceDigests:
    digests = np.sort(np.concatenate([_NONE, *parts]))
    return np.asarray(digests[np.diff(digests, prepend=np.uint64(EMPTY)) != 0])
