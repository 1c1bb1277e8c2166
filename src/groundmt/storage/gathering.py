"""The stage that joins the sets' files of one kind, for a user who wants them all in one."""

from pathlib import Path
from typing import Any

from groundmt.storage.artifact import Artifact
from groundmt.storage.schemas.grounding import RELEVANCE, SIMILARITY, WORD_VECTORS
from groundmt.storage.schemas.pictures import GOLD_BOXES, OBJECTS, PICTURES
from groundmt.storage.schemas.text import DEGRADED, MASKED_WORDS, MENTIONS, PAIRS, SENTENCES

_ARTIFACTS: tuple[Artifact[Any], ...] = (
    *(SENTENCES, PAIRS, MENTIONS, DEGRADED, MASKED_WORDS),
    *(PICTURES, GOLD_BOXES, OBJECTS, WORD_VECTORS, SIMILARITY, RELEVANCE),
)
_ROWS_AT_ONCE, _PICTURES_AT_ONCE = 20_000, 256


def gather_sets(whole: Path, kind: str, like: Path, parts: list[Path] | None = None) -> None:
    """Join the parts, under the metadata of `like`. A picture or word in two sets comes once."""
    artifact, seen = next(each for each in _ARTIFACTS if each.kind == kind), set[str]()
    about = artifact.about(like)
    about.pop("split", None)
    for part in parts or []:
        for key, value in artifact.about(part).items():
            if isinstance(value, dict):  # Such as figures by set.
                about[key] = value | about[key]
    rows = _PICTURES_AT_ONCE if artifact is OBJECTS else _ROWS_AT_ONCE
    with artifact.writing(whole, **about) as append:
        for batch in (batch for part in parts or [] for batch in artifact.batches(part, rows)):
            keys = batch.column(0).to_pylist()
            new = batch.filter([key not in seen for key in keys])
            seen.update(keys)
            append(dict(zip(new.schema.names, new.columns, strict=True)))
