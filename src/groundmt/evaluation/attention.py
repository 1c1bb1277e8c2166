"""The stage that records each word's attention to objects, as a mean over heads and subwords."""

from pathlib import Path

from groundmt.corpus.pairs import read_given_pairs
from groundmt.neural.model import NeuralModel
from groundmt.storage.schemas.results import ATTENTION, AttentionRow
from groundmt.vision.store import read_column, scenes_of


def record_attention(
    model: Path,
    pairs: Path,
    objects: list[Path],
    attention: Path,
    examples: int,
    device: str = "cpu",
    degraded: Path | None = None,
) -> None:
    """Write each source word's weight on each object, for a set's first sentences."""
    given = read_given_pairs(pairs, degraded)[:examples]
    scenes, boxes = scenes_of(objects, [p.image for p in given]), read_column(objects, "boxes")
    system = NeuralModel.load(model, trust_code=True, device=device)
    weights = system.attention([pair.source for pair in given], scenes)
    rows = (
        AttentionRow(pair.id, scene.labels, boxes.get(pair.image or "", []), its_weights)
        for pair, scene, its_weights in zip(given, scenes, weights, strict=True)
    )
    ATTENTION.write(attention, rows)
