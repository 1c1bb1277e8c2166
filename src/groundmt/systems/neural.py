"""The kind `ovc`."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field

from groundmt.corpus.translation import Translation
from groundmt.neural.objectives import ObjectiveSettings
from groundmt.neural.settings import NetworkSettings, SearchSettings, TrainingSettings
from groundmt.neural.training.length import rough_updates, search_seconds, training_seconds
from groundmt.runtime.machine import Machine, TextSize
from groundmt.settings.base import Settings
from groundmt.storage.paths import Inputs, Paths
from groundmt.systems.base import MASKING_KEYS, SystemSettings
from groundmt.systems.opened import NBestLists, RunOptions, Scenes, Tokens, TranslationSystem

_SEEN = {
    "none": "only the text",
    "image": "the picture as a whole",
    "objects": "the picture's objects",
    "siglip": "the picture's objects through SigLIP",
}


class OpenedNeural(TranslationSystem):
    """A network, which translates by beam search and can score given translations."""

    can_force = True

    def __init__(self, folder: Path, options: RunOptions) -> None:
        from groundmt.neural.model import NeuralModel
        from groundmt.runtime.devices import choose_device

        self.folder, self.device = folder, choose_device(options.device)
        self._search = SearchSettings.parse(options.search)
        self._model = NeuralModel.load(folder, options.trust_code, self.device)
        self._model.network = self._model.network.in_precision(self._search.precision)
        self.card, self.extractor = self._model.card, self._model.card.extractor

    def _translate(self, sentences: list[Tokens], scenes: Scenes, nbest: int) -> NBestLists:
        search = self._search.model_copy(update={"beam": max(self._search.beam, nbest)})
        return iter(self._model.translate(sentences, scenes, search))

    def force(
        self, sentences: list[Tokens], scenes: Scenes, targets: list[Tokens]
    ) -> list[Translation]:
        """Score the given translations as the search would."""
        return self._model.force(sentences, scenes, targets, self._search)


class NeuralSystem(SystemSettings):
    """A neural system, which may look at pictures."""

    opened_as, is_network = OpenedNeural, True

    network: NetworkSettings = NetworkSettings()
    objective: ObjectiveSettings = ObjectiveSettings()
    training: TrainingSettings = TrainingSettings()
    search: SearchSettings = SearchSettings()
    mixed: Annotated[float, Field(ge=0, le=1)] | None = None
    """With `degraded`, train on all standard pairs plus degraded copies of this share of them."""

    def description(self) -> str:
        """What its network is and sees, and how it is trained."""
        network = self.network
        backbone = "GRU network" if network.backbone == "gru" else "Transformer"
        parts = [f"A {backbone} that sees {_SEEN[network.regions]}"]
        if self.sees_pictures() and network.fusion != "object_attention":
            parts.append(f"by {network.fusion} fusion")
        if network.hard_masking:
            parts.append("less those estimated to be irrelevant (hard masking)")
        if terms := [term.title or name for name, term in self.objective.terms().items()]:
            parts.append(f"trained with {' and '.join(terms)}")
        if self.mixed is not None:
            parts.append(f"on all standard pairs plus degraded copies of {self.mixed:.0%}")
        return f"{', '.join(parts)}."

    def use_of_val(self) -> str:
        """It keeps the epoch that is best there."""
        return "epoch was chosen"

    def building_seconds(self, train: TextSize, val: TextSize, machine: Machine) -> float:
        """L_m's three passes cost as much as two."""
        passes = (
            2.0 if any(term.per == "objects" for term in self.objective.terms().values()) else 1
        )
        passes *= 1 + (self.mixed or 0)
        epochs = passes * training_seconds(train, self.network, self.training, machine)
        return epochs + self.training.epochs * search_seconds(val, self.network, 2, machine)

    def translating_seconds(self, text: TextSize, machine: Machine) -> float:
        """Those of the beam search."""
        return search_seconds(text, self.network, self.search.beam, machine)

    def inputs(self, paths: Paths) -> Inputs:
        """The labels of its loss terms, d for hard masking, and a user's fusion layer."""
        terms = self.objective.terms()
        inputs: Inputs = {name: term.labels(paths) or [] for name, term in terms.items()}
        if self.network.hard_masking:
            splits = paths.train, paths.val
            inputs["visibility"] = [paths.relevance_of(split, self.degraded) for split in splits]
        if self.network.own_fusion:
            inputs["fusion_code"] = _file_of_module(self.network.fusion.partition(":")[0])
        return inputs

    def regions(self) -> str:
        """What its network sees."""
        return self.network.regions

    def search_settings(self) -> Settings:
        """Those of the beam search."""
        return self.search

    def corpus_keys(self) -> list[str]:
        """Also those behind d and q, if it is trained with either."""
        if self.objective.terms() or self.network.hard_masking:
            return [*MASKING_KEYS, "grounding"]
        return super().corpus_keys()

    def embeds_words(self) -> bool:
        """Hard masking finds d for each new sentence."""
        return bool(self.network.hard_masking)

    def idle_on(self, targets: Callable[[], list[str]]) -> str | None:
        """A loss term that would start only after the last update."""
        late = [term for term in self.objective.terms().values() if term.too_late(updates=1)]
        if not (late and (lines := targets())):
            return None
        updates = rough_updates(lines, self.network.subwords, self.training)
        updates = round(updates * (1 + (self.mixed or 0)))
        for term in late:
            if problem := term.too_late(updates):
                return f"it makes about {updates:,} updates, but {problem}"
        return None

    def problem(self) -> str | None:
        """Check the settings that only work together."""
        terms = self.objective.terms().values()
        if any(term.per == "objects" for term in terms) and not self.sees_objects():
            return "a masking loss needs regions: objects"
        if self.mixed is not None and (not self.degraded or self.network.hard_masking):
            return "mixed needs degraded: true, and no hard masking"
        return None

    @classmethod
    def notes(cls, systems: Mapping[str, Self]) -> Iterable[str]:
        """Say how the networks differ from the paper's."""
        networks = {name: system.network for name, system in systems.items()}
        sizes = sorted({(network.embedding, network.hidden) for network in networks.values()})
        widths = ", ".join(f"{embedding}/{hidden}" for embedding, hidden in sizes)
        yield f"Neural embedding/hidden width: {widths} (the OVC paper has 256/512)."
        attending = defaultdict(list)
        for name, network in networks.items():
            if network.own_fusion:
                yield f"The fusion layer of {name} is {network.fusion}."
            if network.regions != "none":
                seen = "text plus objects (the residual)" if network.residual else "objects alone"
                attending[seen].append(name)
        for seen, names in attending.items():
            yield f"The decoder attends to {seen} in {', '.join(names)}."


def _file_of_module(module: str) -> str:
    """Found without importing it: in the working folder first, and then among the packages."""
    name = module.replace(".", "/")
    for place, file in product(["", *sys.path], [f"{name}.py", f"{name}/__init__.py"]):
        if Path(place, file).is_file():
            return str(Path(place, file))
    return f"{name}.py"  # Snakemake reports it as missing.
