"""The stage that joins a mixture's degraded sources, word vectors or d, from those of its sets."""

from pathlib import Path
from typing import Any

from groundmt.storage.artifact import Artifact, columns_of
from groundmt.storage.schemas.grounding import RELEVANCE, WORD_VECTORS
from groundmt.storage.schemas.text import DEGRADED

_ARTIFACTS: tuple[Artifact[Any], ...] = DEGRADED, WORD_VECTORS, RELEVANCE
_ROWS_AT_ONCE = 20_000


def gather_sets(whole: Path, kind: str, parts: list[Path]) -> None:
    """Join the parts, under the first one's metadata. A word that is in two sets comes once."""
    artifact, seen = next(each for each in _ARTIFACTS if each.kind == kind), set[str]()
    about = artifact.about(parts[0])
    about.pop("split", None)
    for part in parts:
        for key, value in artifact.about(part).items():
            if isinstance(value, dict):  # Such as figures by set.
                about[key] = value | about[key]
    with artifact.writing(whole, **about) as append:
        for batch in (batch for part in parts for batch in artifact.batches(part, _ROWS_AT_ONCE)):
            keys = batch.column(0).to_pylist()
            append(columns_of(batch.filter([key not in seen for key in keys])))
            seen.update(keys)
