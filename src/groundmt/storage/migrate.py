"""Brings what an earlier release stored into today's form. No other code knows of an old format.

| What | Format | Lacks |
|---|---|---|
| Model folders | 3 | The digests of what they learned from, and how they were run |
| | 2 | Also provenance, nouns, hub revisions, habits, and the later rules for text |
| | 1 | Also casing, a masker, own fusion layers and joined systems |
| Learning curves | 1 | The last three columns |
| Drawn splits | Of 0.1.0 | The corpus's size, and the wider sameness of sentences |

A key or a column that is absent gets its default. Only those whose default has changed need code.
"""

from typing import Any

_LAST_FORMAT_WITH_UNNAMED_TEXT_RULES = 3


def upgraded_card(card: dict[str, Any]) -> dict[str, Any]:
    """A model folder's `model.json`, with what its format left unsaid."""
    if card["format"] <= _LAST_FORMAT_WITH_UNNAMED_TEXT_RULES:
        card = {"text_rules": 1, **card}
    return upgraded_metadata(card)


def upgraded_metadata(about: dict[str, Any]) -> dict[str, Any]:
    """The metadata of a Parquet file or of a model, with what its writer left unsaid."""
    if extractor := about.get("extractor"):
        return {**about, "extractor": _upgraded_extractor(extractor)}
    return about


def upgraded_split(about: dict[str, Any]) -> dict[str, Any]:
    """The metadata of a drawn split. An earlier one keeps out of training only what it did then."""
    return {"corpus_size": None, "drops_near_repeats": False, **about}


def _upgraded_extractor(stored: Any) -> Any:
    """Faster R-CNN's objects that name no limit on proposals were made with none."""
    if not isinstance(stored, dict):
        return stored
    if isinstance(stored.get("detectron2"), dict):
        stored = {**stored, "detectron2": {"proposals": None, **stored["detectron2"]}}
    return {**stored, "boxes_from": _upgraded_extractor(stored.get("boxes_from"))}
