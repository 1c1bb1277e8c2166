"""The stage that takes a corpus's artifacts to a trained neural model."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch

from groundmt.artifacts import RELEVANCE, WORD_WEIGHTS, Pair
from groundmt.checkpoints import Checkpoint
from groundmt.corpus.degradation import degradation_of, mix, read_given_pairs
from groundmt.corpus.text import languages_of, read_pairs, references_of
from groundmt.corpus.tokens import to_text
from groundmt.devices import compute_type
from groundmt.errors import InputError
from groundmt.metrics.scores import corpus_score
from groundmt.model_folder import FUSION_LAYER, TAG_LEXICON
from groundmt.neural.batches import Example, Source, share_among_subwords
from groundmt.neural.curves import write_curve
from groundmt.neural.model import HardMasking, NeuralCard, NeuralModel
from groundmt.neural.network import Network
from groundmt.neural.search import search
from groundmt.neural.subwords import Subwords
from groundmt.neural.training import Trainer
from groundmt.progress import log
from groundmt.settings.stages import (
    NetworkSettings,
    ObjectiveSettings,
    SearchSettings,
    TrainingSettings,
)
from groundmt.vision.store import BLANK, Scene, extractor_of, read_scenes


@dataclass(frozen=True)
class _Tables:
    """What is joined to a pair by its id or picture. A table that is not needed is empty."""

    subwords: Subwords
    scenes: Mapping[str, Scene]
    visible: Mapping[str, list[bool]]
    relevant: Mapping[str, list[bool]]
    q: Mapping[str, list[float]]

    def source(self, pair: Pair) -> Source:
        features = self.scenes.get(pair.image or "", BLANK).features
        return Source(self.subwords.encode(pair.source), features, self.visible.get(pair.id))

    def example(self, pair: Pair) -> Example:
        q = share_among_subwords(self.q[pair.id], pair.target, self.subwords) if self.q else ()
        relevant = self.relevant[pair.id] if self.relevant else ()
        return Example(self.source(pair), self.subwords.encode(pair.target), relevant, q)


def train_network(
    pairs: Path,
    model: Path,
    curve: Path,
    plot: Path,
    checkpoint: Checkpoint,
    val: str,
    network: NetworkSettings,
    objective: ObjectiveSettings,
    training: TrainingSettings,
    seed: int,
    device: str = "cpu",
    degraded: Path | None = None,
    objects: list[Path] | None = None,
    visibility: list[Path] | None = None,
    relevance: Path | None = None,
    weights: Path | None = None,
    mixed: float | None = None,
    lexicon: Path | None = None,
    fusion_code: Path | None = None,
) -> None:
    """`visibility` is d for hard masking, `relevance` is d for L_m, and `weights` is q for L_v."""
    train_pairs, val_pairs = (
        read_given_pairs(pairs, degraded),
        read_given_pairs(pairs, degraded, val),
    )
    if mixed is not None:
        train_pairs = mix(read_pairs(pairs), train_pairs, mixed, seed)
    sentences = [side for pair in train_pairs for side in (pair.source, pair.target)]
    tables = _Tables(
        Subwords.learn(sentences, network.subwords),
        read_scenes(objects or []),
        {row.id: row.d for path in visibility or [] for row in RELEVANCE.read(path)},
        dict(RELEVANCE.read(relevance)) if relevance else {},
        {row.id: row.q for row in WORD_WEIGHTS.read(weights)} if weights else {},
    )
    card = NeuralCard(
        **dict(languages_of(pairs)),
        degradation=degradation_of(degraded),
        network=network,
        extractor=extractor_of(objects[0]) if objects else None,
        feature_width=_feature_width(tables.scenes) if objects else 0,
        hard_masking=_hard_masking(visibility[0]) if visibility else None,
    )
    torch.manual_seed(seed)
    system = NeuralModel.untrained(card, tables.subwords, device, fusion_code)
    size = sum(parameter.numel() for parameter in system.network.parameters())
    dtype = compute_type(training.precision, system.network.device)
    log.info("%.1fM parameters, on %s, in %s", size / 1e6, device, dtype)

    val_sources = [tables.source(pair) for pair in val_pairs]

    def val_bleu(current: Network) -> float:
        results = search(current, val_sources, SearchSettings(beam=1))
        hypotheses = [to_text(system.subwords.decode(best.ids)) for best, *_ in results]
        return corpus_score("bleu", hypotheses, references_of(val_pairs)).value

    examples = [tables.example(pair) for pair in train_pairs]
    if standardizer := system.network.standardizer:
        standardizer.fit(example.source.features for example in examples)
    trainer = Trainer(system.network, examples, objective, training, seed)
    trainer.run(val_bleu, checkpoint, partial(write_curve, curve, plot))
    system.save(model, {TAG_LEXICON: lexicon, FUSION_LAYER: fusion_code})


def _feature_width(scenes: Mapping[str, Scene]) -> int:
    width = max((scene.features.shape[1] for scene in scenes.values()), default=0)
    if not width:
        raise InputError("No picture has an object, so this system would see nothing.")
    return int(width)


def _hard_masking(visibility: Path) -> HardMasking:
    about = RELEVANCE.about(visibility)
    return HardMasking(
        model=about["model"], revision=about.get("revision", ""), gamma=about["gamma"]
    )
