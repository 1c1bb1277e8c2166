"""The stage that counts how much a phrase-based system uses its boundary phrases."""

from collections.abc import Iterable
from pathlib import Path

from groundmt.btg.model import BtgModel
from groundmt.btg.trace import Leaf
from groundmt.corpus.degradation import read_given_pairs
from groundmt.corpus.encoding import RESERVED
from groundmt.experiments.scoring import Cell
from groundmt.progress import tracked
from groundmt.settings.stages import PruningSettings


def score_tag_share(
    model: Path,
    pairs: Path,
    scores: Path,
    cell: Cell,
    pruning: PruningSettings,
    degraded: Path | None = None,
) -> None:
    system, given = BtgModel.load(model), read_given_pairs(pairs, degraded, cell.split)
    trees = (system.derive(pair.source, pruning) for pair in tracked(given, "Deriving"))
    cell.write(scores, tag_share(part for tree in trees for part in tree if isinstance(part, Leaf)))


def tag_share(used: Iterable[Leaf]) -> float:
    """The percentage of phrase pairs that hold a tag. A tag that only copies itself is no pair."""
    words = ({*leaf.source, *leaf.target} for leaf in used)
    tagged = [not pair.isdisjoint(RESERVED) for pair in words if not pair.issubset(RESERVED)]
    return 100 * sum(tagged) / max(1, len(tagged))
