"""`groundmt info`: what a model folder says of itself, as YAML."""

from pathlib import Path
from typing import Any

import yaml

from groundmt.storage.model_folder import part_folders, read_card

_LEFT_OUT = "casing", "checksums", "provenance"


def describe_model(folder: Path) -> str:
    """The provenance of a model and of its parts. No weights are loaded, and no code runs."""
    text = yaml.safe_dump(_description(folder), sort_keys=False, allow_unicode=True, width=100)
    return str(text).rstrip()


def _description(folder: Path) -> dict[str, Any]:
    card = read_card(folder)
    found = {key: card.get(key) for key in ("kind", "format", "source", "target")}
    # Without provenance, what translating needs is all that a model can tell.
    found |= card.get("provenance") or {
        "provenance": "not recorded",
        **{key: value for key, value in card.items() if key not in _LEFT_OUT},
    }
    if parts := part_folders(folder):
        found["parts"] = {part.name: _description(part) for part in parts}
    return found
