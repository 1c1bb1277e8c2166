"""The stage that takes a corpus's artifacts to a trained neural model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from groundmt.corpus.pairs import degradation_of, languages_of, mix, read_given_pairs, references_of
from groundmt.corpus.text.tokens import to_text
from groundmt.neural.batches import Example, Source, share_among_subwords
from groundmt.neural.model import HardMasking, NeuralCard, NeuralModel
from groundmt.neural.network import Network
from groundmt.neural.objectives import LOSS_TERMS, ObjectiveSettings
from groundmt.neural.search import search
from groundmt.neural.settings import NetworkSettings, SearchSettings, TrainingSettings
from groundmt.neural.subwords import Subwords
from groundmt.neural.training.curves import curve_writer
from groundmt.neural.training.loop import Trainer
from groundmt.runtime import InputError, log
from groundmt.runtime.devices import compute_type
from groundmt.scoring.scores import bleu_for_stopping
from groundmt.storage.artifact import last_column_by_id
from groundmt.storage.checkpoints import Checkpoint
from groundmt.storage.model_folder import FUSION_FILE, LEXICON_FILE
from groundmt.storage.provenance import Provenance
from groundmt.storage.schemas.grounding import RELEVANCE
from groundmt.storage.schemas.text import PAIRS, Pair
from groundmt.vision.store import BLANK, Scene, extractor_of, read_scenes


@dataclass(frozen=True)
class _Lookups:
    """What is joined to a pair by its id or picture. A table that is not needed is empty."""

    subwords: Subwords
    scenes: Mapping[str, Scene]
    visible: Mapping[str, list[bool]]
    labels: Mapping[str, Mapping[str, list[float]]]
    """By loss term, and then by the pair's id."""

    def source(self, pair: Pair) -> Source:
        features = self.scenes.get(pair.image or "", BLANK).features
        return Source(self.subwords.encode(pair.source), features, self.visible.get(pair.id))

    def example(self, pair: Pair) -> Example:
        labels = {name: by_id[pair.id] for name, by_id in self.labels.items()}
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
    tensorboard: Path | None = None,
    **labels: Path,
) -> None:
    """Train one network, and write its model folder and its learning curve.

    `visibility` is d for hard masking. `labels` has an artifact for each loss term that needs one.
    """
    train_pairs = read_given_pairs(pairs, degraded)
    val = read_given_pairs(val_pairs, val_degraded)
    if mixed is not None:
        train_pairs = mix(PAIRS.read(pairs), train_pairs, mixed, seed)
    sentences = [side for pair in train_pairs for side in (pair.source, pair.target)]
    lookups = _Lookups(
        Subwords.learn(sentences, network.subwords),
        read_scenes(objects or []),
        {row.id: row.d for path in visibility or [] for row in RELEVANCE.read(path)},
        {name: last_column_by_id(path) for name, path in labels.items()},
    )
    threshold = RELEVANCE.about(visibility[0]) if visibility else {}
    card = NeuralCard(
        **dict(languages_of(pairs)),
        degradation=degradation_of(degraded),
        provenance=provenance.completed(pairs, val_pairs),
        network=network,
        extractor=extractor_of(objects[0]) if objects else None,
        feature_width=_feature_width(lookups.scenes) if objects else 0,
        hard_masking=HardMasking.among(threshold.items()) if visibility else None,
    )
    torch.manual_seed(seed)
    system = NeuralModel.untrained(card, lookups.subwords, device, fusion_code)
    size = sum(parameter.numel() for parameter in system.network.parameters())
    dtype = compute_type(training.precision, system.network.device)
    log.info("%.1fM parameters, on %s, in %s", size / 1e6, device, dtype)

    # Two sets may give one name to different pictures.
    val_lookups = replace(lookups, scenes=read_scenes(val_objects or []), labels={})
    val_examples = list(map(val_lookups.example, val))

    def val_bleu(current: Network) -> float:
        results = search(current, [each.source for each in val_examples], SearchSettings(beam=1))
        hypotheses = [to_text(system.subwords.decode(best.ids)) for best, *_ in results]
        return bleu_for_stopping(hypotheses, references_of(val))

    examples = [lookups.example(pair) for pair in train_pairs]
    if standardizer := system.network.standardizer:
        standardizer.fit(example.source.features for example in examples)
    trainer = Trainer(system.network, examples, objective, training, seed, val_examples)
    with curve_writer(curve, plot, tensorboard) as write_curve:
        trainer.run(val_bleu, checkpoint, write_curve)
    system.save(model, {LEXICON_FILE: lexicon, FUSION_FILE: fusion_code})


def _feature_width(scenes: Mapping[str, Scene]) -> int:
    width = max((scene.features.shape[1] for scene in scenes.values()), default=0)
    if not width:
        raise InputError("No picture has an object, so this system would see nothing.")
    return int(width)
