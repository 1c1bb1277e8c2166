"""The kind `ovc`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field

from groundmt.corpus.translation import Translation
from groundmt.neural.objectives import ObjectiveSettings
from groundmt.neural.settings import (
    SHAPE_KEYS,
    FineTuningSettings,
    NetworkSettings,
    SearchSettings,
    TrainingSettings,
)
from groundmt.neural.training.length import rough_updates
from groundmt.runtime import InputError
from groundmt.settings.base import Settings, unknown
from groundmt.storage.own_code import file_of_module, local_imports
from groundmt.storage.paths import Inputs, Paths, existing, fill, in_path, users_path
from groundmt.systems.base import MASKING_KEYS, SystemContext, SystemSettings, TrainedSystem, Traits
from groundmt.systems.opened import NBestLists, RunOptions, Scenes, Tokens, TranslationSystem

_SEEN = {
    "none": "only the text",
    "image": "the picture as a whole",
    "objects": "the picture's objects",
    "siglip": "the picture's objects through SigLIP",
    "siglip_image": "the picture as a whole through SigLIP",
}
_FOR_PRETRAINED: dict[str, dict[str, float]] = {
    "training": {"epochs": 1, "learning_rate": 5e-4, "weight_decay": 0.0},
    "objective": {"label_smoothing": 0.0},
}
"""The defaults that differ for a pretrained model, which a long training would only spoil."""


class OpenedNeural(TranslationSystem):
    """A network or an ensemble, which translates by beam search and scores translations."""

    can_force = True

    def __init__(self, folder: Path, options: RunOptions) -> None:
        from groundmt.neural.ensemble.model import load_neural
        from groundmt.runtime.devices import choose_device, hardware_in_use

        self.folder, self.device = folder, choose_device(options.device)
        self._search = SearchSettings.parse(options.search)
        self._model = load_neural(folder, options.trust_code, self.device)
        # A stored model must translate alike on all CPUs, and only some have bfloat16.
        is_exact = self._search.precision == "auto" and self.device == "cpu"
        network = self._model.network.in_precision(
            "float32" if is_exact else self._search.precision
        )
        self._model.network = network
        self.hardware = hardware_in_use(self.device, next(network.parameters()).dtype)
        self.card, self.extractor = self._model.card, self._model.card.extractor

    def _translate(self, sentences: list[Tokens], scenes: Scenes, nbest: int) -> NBestLists:
        search = self._search.model_copy(update={"beam": max(self._search.beam, nbest)})
        return iter(self._model.translate(sentences, scenes, search))

    def force(
        self, sentences: list[Tokens], scenes: Scenes, targets: list[Tokens]
    ) -> list[Translation]:
        return self._model.force(sentences, scenes, targets, self._search)

    def rescore(
        self, sentences: list[Tokens], scenes: Scenes, lists: Iterable[list[Tokens]]
    ) -> Iterator[list[float]]:
        """Score each list at once, since its translations share most of their prefixes."""
        return self._model.rescore(sentences, scenes, lists)


class NeuralSystem(TrainedSystem):
    """A neural system, which may look at pictures."""

    opened_as, is_network = OpenedNeural, True
    method_keys = ("fine_tuning.lora_rank",)

    network: NetworkSettings = NetworkSettings()
    objective: ObjectiveSettings = ObjectiveSettings()
    training: TrainingSettings = TrainingSettings()
    search: SearchSettings = SearchSettings()
    fine_tuning: FineTuningSettings = FineTuningSettings()
    pretrained: str | None = None
    """A [model](building.md#pretrained-models) of transformers to adapt, by hub name or folder."""
    start_from: str | None = None
    """A system or a model folder whose subwords and weights it [keeps](building.md#fine-tuning)."""
    mixed: Annotated[float, Field(ge=0, le=1)] | None = None
    """With `degraded`, train on all standard pairs plus degraded copies of this share of them."""

    def resolved(self, context: SystemContext, resolve: Callable[[str], SystemSettings]) -> Self:
        """A pretrained model has its own defaults for the keys that no layer sets."""
        changes = {}
        for name, defaults in _FOR_PRETRAINED.items() if self.pretrained else ():
            group: Settings = getattr(self, name)
            unset = {key: defaults[key] for key in defaults.keys() - group.model_fields_set}
            changes[name] = group.model_copy(update=unset)
        return super().resolved(context, resolve).model_copy(update=changes)

    @classmethod
    def keys_of_stored(cls, card: Mapping[str, Any], parts: list[str]) -> dict[str, Any]:
        return {
            "network": card["network"],
            "pretrained": (card.get("pretrained") or {}).get("name"),
        }

    @property
    def traits(self) -> Traits:
        is_grounded = self.objective.terms() or self.network.hard_masking
        return Traits(
            role="ovc",
            regions=self.network.regions,
            search=self.search,
            runs_network=True,
            embeds_words=bool(self.network.hard_masking),  # It finds d for each new sentence.
            use_of_val="epoch was chosen" if self.training.uses_val else "",
            corpus_keys=(*MASKING_KEYS, "grounding") if is_grounded else super().traits.corpus_keys,
            pretrained=(self.pretrained,) if self.pretrained else (),
        )

    def start_system(self) -> str | None:
        """`start_from`, unless that names a folder."""
        name = self.start_from
        return self._context.directed(name) if name and name in self._context.names else None

    def named_paths(self) -> list[str]:
        start = [users_path(self.start_from)] if self.start_from and not self.start_system() else []
        return start or [name for name in [self.pretrained] if name and Path(name).is_dir()]

    def idle(self) -> dict[str, str]:
        """The keys that the model it starts from has settled, and those of a training it lacks."""
        idle, fine_tuning = {}, [f"fine_tuning.{key}" for key in FineTuningSettings.model_fields]
        if not self.training.epochs:
            groups: dict[str, Settings] = {"training": self.training, "objective": self.objective}
            keys = [f"{name}.{key}" for name, group in groups.items() for key, _ in group]
            keys += ["fine_tuning.lora_rank", "fine_tuning.train_embeddings"]
            idle = dict.fromkeys({*keys} - {"training.epochs"}, "`training.epochs` is 0")
        why = "the model that it starts from has its own"
        if self.start_from:
            marks = "fine_tuning.prefix", "fine_tuning.language_codes"
            idle |= dict.fromkeys([*(f"network.{key}" for key in SHAPE_KEYS), *marks], why)
        elif self.pretrained:
            keys = [*SHAPE_KEYS, "embedding_dropout", "state_dropout", "attention_dropout"]
            idle |= {f"network.{key}": why for key in keys if key != "heads"}
        if not self._may_be_pretrained():
            idle |= dict.fromkeys(fine_tuning, "it has no `pretrained` model")
        if not self.fine_tuning.lora_rank:  # A system may turn off the LoRA that it inherits.
            idle.pop("fine_tuning.lora_rank", None)
        return idle

    def _may_be_pretrained(self) -> bool:
        """Whether it has a pretrained model, or starts from one that has or is not there yet."""
        from groundmt.storage.model_folder import read_card

        if self.pretrained or not self.start_from:
            return bool(self.pretrained)
        if name := self.start_system():
            with suppress(ValueError):  # A circle is refused once a table has one of its systems.
                start = self._resolve(name)
                if isinstance(start, NeuralSystem):
                    return start._may_be_pretrained()
                return bool(start.traits.pretrained)
            return True
        for folder in existing(*self.named_paths()):
            with suppress(InputError):
                return bool(read_card(Path(folder)).get("pretrained"))
        return True

    def description(self) -> str:
        network = self.network
        what = "A GRU network" if network.backbone == "gru" else "A Transformer"
        if origin := self.start_from or self.pretrained:
            what = f"A network made from {origin}"
        parts = [f"{what} that sees {_SEEN[network.regions]}"]
        if self.traits.sees_pictures and network.fusion != "object_attention":
            parts.append(f"by {network.fusion} fusion")
        if network.hard_masking:
            parts.append("less those estimated to be irrelevant (hard masking)")
        if terms := [term.title or name for name, term in self.objective.terms().items()]:
            parts.append(f"trained with {' and '.join(terms)}")
        if self.fine_tuning.lora_rank and self.pretrained:
            parts.append(f"through LoRA of rank {self.fine_tuning.lora_rank}")
        if self.train_on:
            parts.append(f"on {self.mixture()}")
        if not self.training.epochs:
            parts.append("with no training")
        if self.mixed is not None:
            parts.append(f"on all standard pairs plus degraded copies of {self.mixed:.0%}")
        return f"{', '.join(parts)}."

    def inputs(self, paths: Paths) -> Inputs:
        """The labels of its loss terms, d for hard masking, a user's layer, and its start."""
        terms = self.objective.terms()
        inputs: Inputs = {name: term.labels(paths) or [] for name, term in terms.items()}
        if self.network.hard_masking:
            splits = paths.train, paths.val
            inputs["visibility"] = [paths.relevance_of(split, self.degraded) for split in splits]
        if self.network.own_fusion:
            module = self.network.fusion.partition(":")[0]
            inputs |= {
                "fusion_code": file_of_module(module),
                "fusion_imports": local_imports(module),
            }
        if system := self.start_system():
            inputs["start"] = fill(paths.model, system=in_path(system))
        elif self.start_from:
            inputs["start"] = users_path(self.start_from)
        return inputs

    def idle_on_text(self, targets: Callable[[], list[str]]) -> str | None:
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
        terms = self.objective.terms().values()
        if any(term.per == "objects" for term in terms) and not self.traits.sees_objects:
            return "a masking loss needs regions: objects"
        if self.mixed is not None and (not self.degraded or self.network.hard_masking):
            return "mixed needs degraded: true, and no hard masking"
        if not (self.training.epochs or self.pretrained or self.start_from):
            return "`training.epochs` can be 0 only with `pretrained` or `start_from`"
        if self.pretrained and self.training.subword_dropout:
            return "a `pretrained` model's subwords can have no `training.subword_dropout`"
        if self._context.backwards and (terms or self.network.hard_masking):
            return "a system that is trained backwards can have no L_m, L_v or hard masking"
        start = self.start_from
        if start and not (self.start_system() or "/" in start or Path(start).is_dir()):
            return f"in `start_from`, {unknown('system or folder', start, self._context.names)}"

        return None

    @classmethod
    def notes(cls, systems: Mapping[str, Self]) -> Iterable[str]:
        """Say how the networks differ from the paper's."""
        networks = {name: system.network for name, system in systems.items()}
        own = [s.network for s in systems.values() if not (s.pretrained or s.start_from)]
        if sizes := sorted({(network.embedding, network.hidden) for network in own}):
            widths = ", ".join(f"{embedding}/{hidden}" for embedding, hidden in sizes)
            yield f"Neural embedding/hidden width: {widths} (the OVC paper has 256/512)."
        for name, system in systems.items():
            if system.start_from:
                yield f"{name} starts from {system.start_from}."
            if system.pretrained:
                yield f"{name} has outside data, through {system.pretrained}."
        attending = defaultdict(list)
        for name, network in networks.items():
            if network.own_fusion:
                yield f"The fusion layer of {name} is {network.fusion}."
            if network.regions != "none":
                seen = "text plus objects (the residual)" if network.residual else "objects alone"
                attending[seen].append(name)
        for seen, names in attending.items():
            yield f"The decoder attends to {seen} in {', '.join(names)}."
