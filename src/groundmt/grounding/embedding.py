"""Embeds each distinct word once, alone: the last layer of mBERT, averaged over its pieces."""

from collections.abc import Iterable
from itertools import groupby, islice
from pathlib import Path

import numpy as np
import torch

from groundmt.corpus.text.tokens import MASKS, plain_word
from groundmt.grounding.vectors import WordVectors
from groundmt.runtime import InputError, log, tracked
from groundmt.runtime.pretrained import load_pretrained, revision_of
from groundmt.storage.schemas.text import SENTENCES
from groundmt.vision.store import read_column

_BATCH_WORDS = 256
_MAX_PIECES = 64


class Embedder:
    """A pretrained network that turns words into vectors."""

    def __init__(self, model: str, device: str = "cpu") -> None:
        self._model = model
        self._tokenizer = load_pretrained("AutoTokenizer", model)
        self._network = load_pretrained("AutoModel", model, device)

    @torch.inference_mode()
    def embed(self, tokens: Iterable[str]) -> WordVectors:
        """A unit vector for each distinct token."""
        words = sorted(set(tokens))
        pieces = [self._pieces(word) for word in words]
        matrix = np.zeros((len(words), self._network.config.hidden_size), np.float32)
        for rows in tracked(_batches_of_equal_length(pieces), "Embedding words"):
            ids = torch.tensor([pieces[row] for row in rows], device=self._network.device)
            states = self._network(input_ids=ids).last_hidden_state[:, 1:-1]  # Not [CLS] or [SEP].
            # A word of invisible characters has no pieces, and is similar to nothing.
            matrix[rows] = states.mean(1).nan_to_num().cpu().numpy()
        return WordVectors.of(self._model, words, matrix, revision_of(self._model))

    def _pieces(self, token: str) -> list[int]:
        encoded = self._tokenizer(
            plain_word(token), truncation=True, max_length=_MAX_PIECES, split_special_tokens=True
        )
        return list(encoded["input_ids"])


def _batches_of_equal_length(pieces: list[list[int]]) -> list[list[int]]:
    by_length = sorted(range(len(pieces)), key=lambda row: len(pieces[row]))
    batches = []
    for _, rows in groupby(by_length, key=lambda row: len(pieces[row])):
        while batch := list(islice(rows, _BATCH_WORDS)):
            batches.append(batch)
    return batches


def embed_words(sentences: Path, vectors: Path, model: str, device: str = "cpu") -> None:
    """Write a vector for every word of a set in one language, and for the masks."""
    words = {token for sentence in SENTENCES.read(sentences) for token in sentence.tokens}
    log.info("%d distinct words", len(words))
    Embedder(model, device).embed(words.union(MASKS.values())).write(vectors)


def embed_labels(objects: list[Path], vectors: Path, model: str, device: str = "cpu") -> None:
    """Write a vector for every label that the objects have."""
    labels = {label for labels in read_column(objects, "labels").values() for label in labels}
    if "" in labels:
        raise InputError(
            "Hard masking and L_m need the objects' labels. Import TSV files that have them, "
            "and name their vocabulary in `bottom_up.labels`; or set `bottom_up.npy_labels`."
        )
    log.info("%d distinct labels", len(labels))
    Embedder(model, device).embed(labels).write(vectors)
