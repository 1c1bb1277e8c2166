"""The stage that joins the sets' files of one kind, for a user who wants them all in one."""

from pathlib import Path

from groundmt.storage.schemas.grounding import RELEVANCE, SIMILARITY, WORD_VECTORS
from groundmt.storage.schemas.pictures import OBJECTS, PICTURES

_KINDS = {each.kind: each for each in (PICTURES, OBJECTS, WORD_VECTORS, SIMILARITY, RELEVANCE)}
_ROWS_AT_ONCE = 256


def gather_sets(whole: Path, kind: str, like: Path, parts: list[Path] | None = None) -> None:
    """Join the parts, under the metadata of `like`. A picture or word in two sets comes once."""
    artifact, seen = _KINDS[kind], set[str]()
    with artifact.writing(whole, **artifact.about(like)) as append:
        for part in parts or []:
            for batch in artifact.batches(part, _ROWS_AT_ONCE):
                keys = batch.column(0).to_pylist()
                new = batch.filter([key not in seen for key in keys])
                seen.update(keys)
                append(dict(zip(new.schema.names, new.columns, strict=True)))
