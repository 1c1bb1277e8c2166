"""A joint BPE vocabulary. It normalises nothing, and never splits a mask."""

import io
from collections.abc import Iterable, Sequence
from typing import Self

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from groundmt.corpus.text.tokens import MASKS
from groundmt.runtime import InputError

PAD, UNKNOWN, START, END = range(4)
NEVER_OUTPUT = [PAD, UNKNOWN, START, *range(END + 1, END + 1 + len(MASKS))]


class Subwords:
    """Cuts tokens into subwords and joins them again, with SentencePiece."""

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

    def of_words(self, tokens: Sequence[str]) -> list[list[int]]:
        """The subwords of each token."""
        return [self._processor.encode(token) for token in tokens]

    def encode(self, tokens: Sequence[str]) -> list[int]:
        """The sentence's subwords, and then END."""
        return [*self._processor.encode(" ".join(tokens)), END]

    def decode(self, ids: list[int]) -> list[str]:
        """The tokens that some subwords spell."""
        return str(self._processor.decode(ids)).split()
