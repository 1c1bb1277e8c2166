"""A phrase-based system and its folder."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from safetensors.numpy import load_file, save

from groundmt import model_folder
from groundmt.btg.chart import FEATURES, Chart, Limits, Sentence, Tables
from groundmt.btg.cky import parse
from groundmt.btg.hashing import SLOT
from groundmt.btg.kbest import KBest, best_translations
from groundmt.btg.language_model import CONTEXT, LanguageModel
from groundmt.btg.maxent import Reordering
from groundmt.btg.phrase_table import PhraseTable
from groundmt.btg.trace import bracketed_tree
from groundmt.corpus.encoding import BEGIN, END, RESERVED, UNKNOWN, Vocabulary, offsets_of
from groundmt.corpus.tokens import is_punctuation
from groundmt.corpus.translation import Translation
from groundmt.kernels import Array
from groundmt.progress import tracked
from groundmt.settings.stages import GrammarSettings, PruningSettings

_TABLES, _WORDS = "tables.safetensors", "words.json"
_UNLIMITED = 2**30
# safetensors has no structured types, so these arrays are stored as bytes.
_RECORDS = {
    "phrases.trie": SLOT,
    "language_model.edges": SLOT,
    "language_model.contexts": CONTEXT,
    "reordering.weights": SLOT,
}


class BtgCard(model_folder.ModelCard):
    kind: Literal["btg"] = "btg"
    grammar: GrammarSettings
    weights: dict[str, float]


class Prepared(NamedTuple):
    """A sentence ready for the decoder."""

    tokens: Sequence[str]
    """With the tags, if the grammar has them."""
    sentence: Sentence
    new_words: dict[str, int]
    """The target ids lent to source words that the target vocabulary lacks."""


@dataclass
class BtgModel:
    card: BtgCard
    tables: Tables
    source_words: Vocabulary
    target_words: Vocabulary

    @classmethod
    def pack(cls, card: BtgCard, phrases: Path, reordering: Path, ngrams: Path) -> Self:
        """Turn the training artifacts into the tables that the decoder reads."""
        source, target = Vocabulary(), Vocabulary()
        language_model = LanguageModel.read(ngrams, target)
        flat = card.grammar.reordering == "flat"
        tables = Tables(
            PhraseTable.read(phrases, source, target),
            language_model,
            Reordering.read(reordering, flat, source, target),
        )
        return cls(card, tables, source, target)

    @classmethod
    def load(cls, folder: Path) -> Self:
        card = BtgCard.read(folder)
        with model_folder.reading(folder):
            arrays = load_file(folder / _TABLES)
            parts = [
                part(*(_from_stored(f"{name}.{field}", arrays) for field in part._fields))
                for name, part in Tables.__annotations__.items()
            ]
            words = json.loads((folder / _WORDS).read_bytes())
            return cls(
                card, Tables(*parts), Vocabulary(words["source"]), Vocabulary(words["target"])
            )

    def save(self, folder: Path) -> None:
        arrays = {
            f"{name}.{field}": np.asarray(value)
            for name, part in self.tables._asdict().items()
            for field, value in part._asdict().items()
        }
        arrays |= {name: arrays[name].view(np.uint8) for name in _RECORDS}
        words = {"source": list(self.source_words.ids), "target": list(self.target_words.ids)}
        with self.card.writing(folder) as new:
            (new / _TABLES).write_bytes(save(arrays))
            (new / _WORDS).write_text(json.dumps(words), encoding="ascii")

    @property
    def weights(self) -> Array:
        return np.array([self.card.weights[name] for name in FEATURES])

    def prepare(self, tokens: Sequence[str]) -> Prepared:
        grammar, known = self.card.grammar, self.target_words.ids
        unseen = dict.fromkeys(token for token in tokens if token not in known)
        new_words = {token: id for id, token in enumerate(unseen, len(known))}
        if grammar.boundary_tags:
            tokens = [RESERVED[BEGIN], *tokens, RESERVED[END]]
        fixed = [t in RESERVED or (grammar.punctuation_rule and is_punctuation(t)) for t in tokens]
        sentence = Sentence(
            np.array([self.source_words.ids.get(token, UNKNOWN) for token in tokens], np.int32),
            np.array([new_words.get(token) or known[token] for token in tokens], np.int32),
            offsets_of(fixed),
            grammar.boundary_tags,
        )
        return Prepared(tokens, sentence, new_words)

    def decode(
        self,
        sentences: Sequence[Prepared],
        weights: Array,
        pruning: PruningSettings,
        nbest: int,
        threads: int,
    ) -> list[KBest]:
        """No sentence may be empty."""

        def decode_one(prepared: Prepared) -> KBest:
            chart = self._parse(prepared, weights, pruning)
            return best_translations(chart, self.tables.phrases, nbest)

        with ThreadPoolExecutor(threads) as pool:
            jobs = [pool.submit(decode_one, sentence) for sentence in sentences]
            return [job.result() for job in tracked(jobs, "Decoding")]

    def translate(
        self, sentences: Sequence[list[str]], pruning: PruningSettings, nbest: int, threads: int
    ) -> list[list[Translation]]:
        """Each sentence's translations, the best first."""
        prepared = [self.prepare(tokens) for tokens in sentences]
        results = self.decode(prepared, self.weights, pruning, nbest, threads)
        return [self._translations(*pair) for pair in zip(prepared, results, strict=True)]

    def trace(self, tokens: list[str], pruning: PruningSettings) -> str:
        """The derivation of the best translation, as a bracketed tree."""
        prepared = self.prepare(tokens)
        chart = self._parse(prepared, self.weights, pruning)
        return bracketed_tree(chart, self.tables.phrases, prepared.tokens, self._spellings)

    def _parse(self, prepared: Prepared, weights: Array, pruning: PruningSettings) -> Chart:
        window = self.card.grammar.window or _UNLIMITED
        merge_width = window if self.card.grammar.chart == "linear" else _UNLIMITED
        limits = Limits(window, merge_width, pruning.beam, pruning.pop_limit, pruning.threshold)
        return parse(self.tables, weights, prepared.sentence, limits)

    def _translations(self, prepared: Prepared, found: KBest) -> list[Translation]:
        known, new = self._spellings, list(prepared.new_words)
        words = [
            known[id] if id < len(known) else new[id - len(known)]
            for id in found.words.values.tolist()
        ]
        return [
            Translation(words[start:end], score, dict(zip(FEATURES, features, strict=True)))
            for (start, end), score, features in zip(
                pairwise(found.words.offsets),
                found.scores.tolist(),
                found.features.tolist(),
                strict=True,
            )
        ]

    @cached_property
    def _spellings(self) -> list[str]:
        return list(self.target_words.ids)


def _from_stored(name: str, arrays: dict[str, Array]) -> Any:
    array = arrays[name]
    if name in _RECORDS:
        return array.view(_RECORDS[name])
    return array if array.ndim else array.item()
