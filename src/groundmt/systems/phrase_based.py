"""The kind `btg`."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from groundmt.btg.settings import GrammarSettings, PruningSettings, TuningSettings
from groundmt.runtime.threads import in_order
from groundmt.storage.paths import Inputs, Paths, fill
from groundmt.systems.base import TrainedSystem, Traits
from groundmt.systems.opened import NBestLists, RunOptions, Scenes, Tokens, TranslationSystem

_TABLE_KEYS = (
    *("alignment", "links", "extraction", "phrases", "reordering"),
    *("language_model", "monolingual", "arpa"),
)


class OpenedPhraseBased(TranslationSystem):
    """The BTG decoder with its tables. It can show how it derived a translation."""

    copies_unknown_words = True

    def __init__(self, folder: Path, options: RunOptions) -> None:
        from groundmt.btg.model import BtgModel

        self._search = PruningSettings.parse(options.search)
        self._model, self._threads = BtgModel.load(folder), options.threads
        self.card, self.folder = self._model.card, folder
        self.hardware = {"threads": options.threads}

    def _translate(self, sentences: list[Tokens], scenes: Scenes, nbest: int) -> NBestLists:
        translate = partial(self._model.translate, pruning=self._search, nbest=nbest)
        return in_order(translate, sentences, self._threads)

    def trace(self, tokens: Tokens) -> str:
        return " ".join(map(str, self._model.derive(tokens, self._search)))


class PhraseBasedSystem(TrainedSystem):
    """A phrase-based system."""

    opened_as = OpenedPhraseBased

    grammar: GrammarSettings = GrammarSettings()
    pruning: PruningSettings = PruningSettings()
    tuning: TuningSettings = TuningSettings()

    @classmethod
    def keys_of_stored(cls, card: Mapping[str, Any], parts: list[str]) -> dict[str, Any]:
        return {"grammar": card["grammar"]}

    @property
    def traits(self) -> Traits:
        return Traits(
            role="btg",
            search=self.pruning,
            grammar=self.grammar,
            use_of_val="weights were tuned" if self.tuning.iterations else "",
            corpus_keys=(*super().traits.corpus_keys, *_TABLE_KEYS),
        )

    def description(self) -> str:
        grammar = self.grammar
        features = {
            "MaxEnt reordering" if grammar.reordering == "maxent" else "flat reordering": True,
            f"swaps of under {grammar.window} words": grammar.window,
            "swaps of any length": not grammar.window,
            "none across punctuation": grammar.punctuation_rule,
            "sentence-boundary phrases": grammar.boundary_tags,
            f"the {grammar.chart} chart": True,
            f"phrases from {self.mixture()}": self.train_on,
        }
        return f"Phrase-based (BTG), with {', '.join(name for name in features if features[name])}."

    def inputs(self, paths: Paths) -> Inputs:
        """The untuned tables, which all systems share that have the same source and boundaries."""
        btg = "btg_degraded" if self.degraded else "btg"
        boundaries = "tagged" if self.grammar.boundary_tags else "untagged"
        return {"tables": fill(paths.untuned, btg=btg, boundaries=boundaries)}
