"""The stage that takes a corpus's artifacts to a trained neural model."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import torch

from groundmt.corpus.learned import Learned
from groundmt.corpus.mixtures.weights import weights_of_sets
from groundmt.corpus.pairs import degradation_of, languages_of, mix, read_given_pairs, references_of
from groundmt.corpus.text.tokens import to_text
from groundmt.neural.base import TranslationNetwork
from groundmt.neural.batches import Example, Source, share_among_subwords
from groundmt.neural.model import HardMasking, NeuralCard
from groundmt.neural.objectives import LOSS_TERMS, ObjectiveSettings
from groundmt.neural.pretrained.network import PretrainedNetwork
from groundmt.neural.search import search
from groundmt.neural.settings import (
    FineTuningSettings,
    NetworkSettings,
    SearchSettings,
    TrainingSettings,
)
from groundmt.neural.subwords import SubwordCodec, Subwords
from groundmt.neural.training import origin
from groundmt.neural.training.curves import curve_writer
from groundmt.neural.training.loop import Trainer
from groundmt.neural.training.subword_dropout import SubwordDropout
from groundmt.runtime import InputError, log
from groundmt.runtime.devices import compute_type, hardware_in_use
from groundmt.scoring.scores import bleu_for_stopping
from groundmt.storage.artifact import last_column_by_id
from groundmt.storage.checkpoints import Checkpoint
from groundmt.storage.model_folder import FUSION_FILE, LEXICON_FILE
from groundmt.storage.provenance import Hardware, Provenance
from groundmt.storage.schemas.grounding import RELEVANCE
from groundmt.storage.schemas.text import PAIRS, Pair
from groundmt.vision.store import BLANK, Scene, extractor_of, read_scenes

_Scenes = Mapping[tuple[str, str | None], Scene]
"""Scenes by set and picture, since two sets may give one name to different pictures."""


@dataclass(frozen=True)
class _Lookups:
    """What is joined to a pair by its id or picture. A table that is not needed is empty."""

    subwords: SubwordCodec
    scenes: _Scenes
    visible: Mapping[str, list[bool]]
    labels: Mapping[str, Mapping[str, list[float]]]
    """Labels by loss term and pair id. A set with no pictures has no labels for objects."""

    def source(self, pair: Pair) -> Source:
        features = self.scenes.get((pair.split, pair.image), BLANK).features
        ids = self.subwords.encode(pair.source, "source")
        return Source(ids, features, self.visible.get(pair.id))

    def example(self, pair: Pair) -> Example:
        labels = {name: by_id.get(pair.id, []) for name, by_id in self.labels.items()}
        for name in labels:
            if LOSS_TERMS[name].per == "target":
                labels[name] = share_among_subwords(labels[name], pair.target, self.subwords)
        return Example(self.source(pair), self.subwords.encode(pair.target), labels)


def train_network(
    pairs: Path,
    val_pairs: Path,
    model: Path,
    curve: Path,
    plot: Path,
    checkpoint: Checkpoint,
    provenance: Provenance,
    network: NetworkSettings,
    objective: ObjectiveSettings,
    training: TrainingSettings,
    seed: int,
    device: str = "cpu",
    degraded: Path | None = None,
    val_degraded: Path | None = None,
    objects: list[Path] | None = None,
    val_objects: list[Path] | None = None,
    visibility: list[Path] | None = None,
    mixed: float | None = None,
    lexicon: Path | None = None,
    fusion_code: Path | None = None,
    fusion_imports: Sequence[Path] = (),
    tensorboard: Path | None = None,
    start: Path | None = None,
    pretrained: str | None = None,
    fine_tuning: FineTuningSettings | None = None,
    **labels: Path,
) -> None:
    """Train one network, and write its model folder and its learning curve.

    `visibility` is d for hard masking. `labels` has an artifact for each loss term that needs one.
    It goes on from the model folder `start`, or else from a `pretrained` model, if it has either.
    `fusion_imports` are the modules in the working folder that the `fusion_code` imports.
    """
    train_pairs = read_given_pairs(pairs, degraded)
    val = read_given_pairs(val_pairs, val_degraded)
    if mixed is not None:
        train_pairs = mix(PAIRS.read(pairs), train_pairs, mixed, seed)
    scenes, fine_tuning = _scenes_by_set(objects or []), fine_tuning or FineTuningSettings()
    threshold = RELEVANCE.about(visibility[0]) if visibility else {}
    card = NeuralCard(
        **dict(languages_of(pairs)),
        degradation=degradation_of(degraded),
        network=network,
        extractor=extractor_of(objects[0]) if objects else None,
        feature_width=_feature_width(scenes) if objects else 0,
        hard_masking=HardMasking.among(threshold.items()) if visibility else None,
    )
    torch.manual_seed(seed)
    if start:
        system = origin.from_finished(card, start, fusion_code, pretrained)
        if fine_tuning.lora_rank and not system.card.pretrained:
            log.warning("LoRA is only for pretrained models, so all weights are trained")
    elif pretrained:
        system = origin.from_pretrained(card, pretrained, fine_tuning, fusion_code)
    else:
        system = origin.from_scratch(card, train_pairs, fusion_code)

    visible = {row.id: row.d for path in visibility or [] for row in RELEVANCE.read(path)}
    by_term = {name: last_column_by_id(path) for name, path in labels.items()}
    examples = list(map(_Lookups(system.subwords, scenes, visible, by_term).example, train_pairs))
    val_lookups = _Lookups(system.subwords, _scenes_by_set(val_objects or []), visible, {})
    val_examples = list(map(val_lookups.example, val))
    _warn_of_unknown_characters(examples, system.subwords)
    if (standardizer := system.network.standardizer) and not standardizer.mean.any():
        standardizer.fit(example.source.features for example in examples)

    def val_bleu(current: TranslationNetwork) -> float:
        results = search(current, [each.source for each in val_examples], SearchSettings(beam=1))
        hypotheses = [to_text(system.subwords.decode(best.ids)) for best, *_ in results]
        return bleu_for_stopping(hypotheses, references_of(val))

    own, by_set = system.network, weights_of_sets(pairs)
    weights = [by_set.get(pair.split, 1.0) for pair in train_pairs]
    with (
        own.adapting(fine_tuning) if isinstance(own, PretrainedNetwork) else nullcontext(),
        curve_writer(curve, plot, tensorboard) as write_curve,
    ):
        size = sum(parameter.numel() for parameter in own.to(device).trained_parameters())
        dtype = compute_type(training.precision, own.device)
        log.info("%.1fM parameters to train, on %s, in %s", size / 1e6, device, dtype)
        score = None
        if training.epochs:
            dropout = _subword_dropout(system.subwords, training.subword_dropout)
            trainer = Trainer(
                own,
                examples,
                objective,
                training,
                seed,
                val=val_examples,
                weights=weights,
                subword_dropout=dropout,
            )
            score = trainer.run(val_bleu, checkpoint, write_curve).val_bleu
        else:
            write_curve([])
    outcome = {"ran_with": Hardware(**hardware_in_use(device, dtype)), "val_bleu": score}
    provenance = provenance.completed(pairs, val_pairs, **outcome)
    system.card = system.card.model_copy(update={"provenance": provenance})
    learned = Learned.of_pairs(
        trained=[pairs] if training.epochs else [], tuned=[val_pairs] if training.uses_val else []
    )
    learned = learned.plus(
        Learned.of_model(start) if start else Learned(is_complete=not pretrained)
    )
    code = {FUSION_FILE: fusion_code, **{str(file): file for file in fusion_imports}}
    system.save(model, {LEXICON_FILE: lexicon, **code, **learned.as_file()})


def _subword_dropout(subwords: SubwordCodec, rate: float) -> SubwordDropout | None:
    if not rate:
        return None
    if not isinstance(subwords, Subwords):
        raise InputError("A pretrained model's subwords can have no `training.subword_dropout`.")
    return SubwordDropout(subwords.pieces, rate)


def _scenes_by_set(shards: list[Path]) -> _Scenes:
    """A shard's folder is named after its set."""
    by_set = groupby(shards, lambda shard: shard.parent.name)
    return {
        (split, image): scene
        for split, own in by_set
        for image, scene in read_scenes(list(own)).items()
    }


def _feature_width(scenes: _Scenes) -> int:
    width = max((scene.features.shape[1] for scene in scenes.values()), default=0)
    if not width:
        raise InputError("No picture has an object, so this system would see nothing.")
    return int(width)


def _warn_of_unknown_characters(examples: list[Example], subwords: SubwordCodec) -> None:
    if count := sum(subwords.unknown in (*each.source.ids, *each.target) for each in examples):
        message = "%d of %d training pairs have a character that the model's subwords lack"
        log.warning(message, count, len(examples))
