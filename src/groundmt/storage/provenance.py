"""Where a model came from, as its `model.json` records it."""

import hashlib
import json
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from groundmt.runtime.version import VERSION
from groundmt.settings.base import Settings
from groundmt.storage.schemas.text import PAIRS

_LIBRARIES = "torch", "numba", "numpy"


class SetDigest(Settings):
    """A set that a model was trained or tuned on."""

    pairs: int
    sha256: str
    """A digest of the tokens and the pictures' names, however the files were saved."""


class Hardware(Settings):
    """What a job really ran with, whatever its settings asked for. Each changes the rounding."""

    device: str = "cpu"
    precision: str | None = None
    """The precision of its network, if it has one."""
    threads: int = 1


class Provenance(Settings):
    """How a model was made. The plan knows the first fields, and the job adds the others."""

    corpus: str
    system: str
    seed: int
    settings: dict[str, Any]
    """The settings by their keys in the config, with all layers applied."""
    data: dict[str, SetDigest] = Field(default_factory=dict)
    versions: dict[str, str] = Field(default_factory=dict)
    ran_with: Hardware | None = None
    val_bleu: float | None = None
    """The BLEU on val of the weights that were kept."""

    def completed(self, *pairs: Path, **outcome: object) -> Self:
        """Add the digests of the training and val pairs, the versions, and the last two fields."""
        versions = {"groundmt": VERSION}
        for library in _LIBRARIES:
            with suppress(metadata.PackageNotFoundError):
                versions[library] = metadata.version(library)
        data = dict(zip(("train", "val"), map(_digest, pairs), strict=False))
        return self.model_copy(update={"data": data, "versions": versions, **outcome})


def _digest(pairs: Path) -> SetDigest:
    digest = hashlib.sha256()
    for batch in PAIRS.batches(pairs, 10_000):
        for pair in PAIRS.rows(batch):
            digest.update(
                json.dumps([pair.image, pair.source, pair.target, *pair.alternatives]).encode()
            )
    return SetDigest(pairs=PAIRS.size(pairs), sha256=digest.hexdigest())
