"""Subwords: the ids that all networks reserve, and our own joint BPE vocabulary."""

import io
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, starmap
from pathlib import Path
from typing import Self

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from groundmt.corpus.text.processor import Side
from groundmt.corpus.text.tokens import MASKS
from groundmt.runtime import InputError

PAD, UNKNOWN, START, END = range(4)
MASK_IDS = {mask: id for id, mask in enumerate(MASKS.values(), END + 1)}
FIRST_WORD = END + 1 + len(MASKS)
NEVER_OUTPUT = [PAD, UNKNOWN, START, *MASK_IDS.values()]
SUBWORDS_FILE = "subwords.model"


class SubwordCodec(ABC):
    """Turns a sentence's tokens into a network's ids, and back."""

    unknown: int = UNKNOWN
    """The id of a character that the vocabulary lacks."""

    @property
    @abstractmethod
    def identity(self) -> object:
        """A value that is equal for two codecs whose ids mean the same."""

    @abstractmethod
    def encode(self, tokens: Sequence[str], side: Side = "target") -> list[int]:
        """The sentence's subwords, with END."""

    @abstractmethod
    def places(self, tokens: Sequence[str], side: Side = "target") -> list[range]:
        """Where each token's subwords are among those of `encode`."""

    @abstractmethod
    def decode(self, ids: list[int]) -> list[str]:
        """The target tokens that some subwords spell."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the codec's files into a model folder."""


class Subwords(SubwordCodec):
    """SentencePiece's BPE. It normalises nothing, and never splits a mask."""

    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        self._processor = SentencePieceProcessor(model_proto=serialized)

    @classmethod
    def learn(cls, sentences: Iterable[Sequence[str]], size: int) -> Self:
        """Learn a vocabulary of at most `size` subwords."""
        model = io.BytesIO()
        try:
            SentencePieceTrainer.train(
                sentence_iterator=(" ".join(tokens) for tokens in sentences),
                model_writer=model,
                model_type="bpe",
                vocab_size=size,
                hard_vocab_limit=False,
                character_coverage=1.0,
                normalization_rule_name="identity",
                split_by_unicode_script=False,
                user_defined_symbols=[f"▁{mask}" for mask in MASKS.values()],
                pad_id=PAD,
                unk_id=UNKNOWN,
                bos_id=START,
                eos_id=END,
                num_threads=1,
                minloglevel=2,
            )
        except (RuntimeError, ValueError) as error:
            raise InputError(
                f"Could not learn {size} subwords; `network.subwords` must be above the number "
                f"of distinct characters. SentencePiece says: {error}"
            ) from error
        return cls(model.getvalue())

    def __len__(self) -> int:
        return len(self._processor)

    @property
    def pieces(self) -> list[str]:
        """Each id's text, in the order in which they are merged."""
        return list(self._processor.id_to_piece(list(range(len(self)))))

    @property
    def identity(self) -> object:
        return self.pieces

    def encode(self, tokens: Sequence[str], side: Side = "target") -> list[int]:
        return [*self._processor.encode(" ".join(tokens)), END]

    def places(self, tokens: Sequence[str], side: Side = "target") -> list[range]:
        sizes = (len(self._processor.encode(token)) for token in tokens)
        return list(starmap(range, pairwise(accumulate(sizes, initial=0))))

    def decode(self, ids: list[int]) -> list[str]:
        return str(self._processor.decode(ids)).split()

    def save(self, folder: Path) -> None:
        (folder / SUBWORDS_FILE).write_bytes(self.serialized)
