"""A pretrained model's tokeniser, which reads our tokens as the text that they stand for.

Its ids are shifted past our reserved ones, and its end-of-sentence token is our END. So batches,
losses and the search need not know whose subwords they have.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from groundmt.corpus.text.processor import Side, TextProcessor
from groundmt.corpus.text.raw import JOINER
from groundmt.corpus.text.tokenizers import splitter
from groundmt.corpus.text.tokens import MASKS, detokenize, is_mask, to_text
from groundmt.neural.pretrained.languages import LanguageMarks, code_ids
from groundmt.neural.subwords import END, FIRST_WORD, MASK_IDS, SubwordCodec
from groundmt.runtime import InputError
from groundmt.storage.files import normalized
from groundmt.storage.model_folder import Languages

_SIDES: tuple[Side, Side] = "source", "target"


class PretrainedSubwords(SubwordCodec):
    """Cuts sentences with the model's own tokeniser, and adds what marks their languages."""

    def __init__(
        self, tokenizer: Any, config: Any, marks: LanguageMarks, languages: Languages
    ) -> None:
        self.tokenizer, self._marks = tokenizer, marks
        self.unknown = FIRST_WORD + tokenizer.unk_token_id
        self.longest: int | None = getattr(config, "max_position_embeddings", None)
        self._processors = {side: TextProcessor.of(languages, side) for side in _SIDES}
        self._special = set(tokenizer.all_special_ids)
        framed = tokenizer(marks.prefix.strip()).input_ids
        self.target_marks = [id for id in tokenizer("").input_ids if id != tokenizer.eos_token_id]
        """The model's own ids that a translation begins with."""
        if marks.codes:  # The tokeniser has put a default language's code before or after the end.
            source, target = (code_ids(tokenizer)[code] for code in marks.codes)
            framed = [source if id in self.target_marks else id for id in framed]
            self.target_marks = [target]
        end = framed.index(tokenizer.eos_token_id)
        self._before = {"source": [FIRST_WORD + id for id in framed[:end]], "target": []}
        self._after = {"source": [FIRST_WORD + id for id in framed[end + 1 :]], "target": []}
        self.ends_with_code = bool(self._after["source"])

    @cached_property
    def identity(self) -> object:
        return self.tokenizer.get_vocab(), self._marks

    def names_of_masks(self) -> list[list[int]]:
        """The model's own ids of each mask's name, such as "people"."""
        return [self._pieces(name, "source") for name in MASKS]

    def encode(self, tokens: Sequence[str], side: Side = "target") -> list[int]:
        """The sentence's subwords with END and, for a source, its prefix or language code."""
        ids = [id for _, some in self._runs(tokens, side) for id in some]
        ids = [*self._before[side], *ids, END, *self._after[side]]
        if self.longest and len(ids) + (side == "target") > self.longest:
            raise InputError(
                f"The pretrained model takes {self.longest} subwords, and a {side} sentence has "
                f"{len(ids)}: {to_text(tokens[:8])} ... Put one sentence on each line."
            )
        return ids

    def places(self, tokens: Sequence[str], side: Side = "target") -> list[range]:
        """Where each token's subwords are. Two tokens may share one, as in `."`."""
        start, found = len(self._before[side]), []
        for run, ids in self._runs(tokens, side):
            words = [to_text([token.strip(JOINER)]).strip() for token in run]
            pieces = words if is_mask(run[0]) else self._spellings(ids)
            found += [range(start + r.start, start + r.stop) for r in _overlaps(words, pieces)]
            start += len(ids)
        return found

    def decode(self, ids: list[int]) -> list[str]:
        theirs = [id - FIRST_WORD for id in ids]
        text = self.tokenizer.decode(
            theirs, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        target = self._processors["target"]
        if target.tokenizer == "raw":
            return target.tokens(text)
        return splitter("pretokenized", target.language)(normalized(text))

    def save(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)

    def _runs(self, tokens: Sequence[str], side: Side) -> Iterator[tuple[list[str], list[int]]]:
        """Each run of words or of masks, with its ids."""
        processor = self._processors[side]
        for are_masks, group in groupby(processor.truecaser.capitalized(tokens), is_mask):
            run = list(group)
            if are_masks:
                yield run, [MASK_IDS[mask] for mask in run]
                continue
            is_raw = processor.tokenizer == "raw"
            text = detokenize(run, processor.language) if is_raw else to_text(run)
            yield run, [FIRST_WORD + id for id in self._pieces(text, side)]

    def _spellings(self, ids: list[int]) -> list[str]:
        """The characters of each subword, with one for an unknown piece."""
        pieces = self.tokenizer.convert_ids_to_tokens([id - FIRST_WORD for id in ids])
        both = zip(ids, pieces, strict=True)
        return ["\ufffd" if id == self.unknown else piece.lstrip("▁Ġ") for id, piece in both]

    def _pieces(self, text: str, side: Side) -> list[int]:
        """The model's own ids for a text. A user's "</s>" stays text, and ends no sentence."""
        # Marian has a separate target tokeniser. One with codes would need its language set.
        given = {"text" if side == "source" or self._marks.codes else "text_target": text}
        ids = self.tokenizer(**given, add_special_tokens=False, split_special_tokens=True).input_ids
        return [self.tokenizer.unk_token_id if id in self._special else id for id in ids]


def _overlaps(words: list[str], pieces: list[str]) -> list[range]:
    """The pieces that overlap each word. Not all tokenisers tell their offsets."""
    if not ((text := "".join(words)) and (spelled := "".join(pieces))):
        return [range(0)] * len(words)
    edges = np.cumsum([0, *map(len, words)])
    if text != spelled:  # The tokeniser has changed some characters, or lacks them.
        blocks = SequenceMatcher(None, text, spelled, autojunk=False).get_opcodes()
        _, _, ours, _, theirs = zip(*blocks, strict=True)
        edges = np.interp(edges, [0, *ours], [0, *theirs])
    ends = np.cumsum([0, *map(len, pieces)])
    reached = np.searchsorted(ends, edges)
    starts = reached - (ends[reached] > edges)
    return list(map(range, starts[:-1].tolist(), reached[1:].tolist()))
