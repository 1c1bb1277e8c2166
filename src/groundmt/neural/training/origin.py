"""Where a training starts: from random weights, from a finished model, or from a pretrained one."""

import math
from collections.abc import Sequence
from pathlib import Path

from groundmt.neural.model import NeuralCard, NeuralModel, PretrainedOrigin
from groundmt.neural.pretrained.languages import language_marks
from groundmt.neural.settings import SHAPE_KEYS, FineTuningSettings
from groundmt.neural.subwords import Subwords
from groundmt.runtime import InputError, log
from groundmt.runtime.pretrained import load_translator, revision_of
from groundmt.storage.model_folder import read_card
from groundmt.storage.schemas.text import Pair

_PICTURE_KEYS = "regions", "fusion", "residual", "standardize_features"


def from_scratch(card: NeuralCard, pairs: Sequence[Pair], fusion_code: Path | None) -> NeuralModel:
    """A model with subwords that are learned from the pairs, and random weights."""
    sentences = (side for pair in pairs for side in (pair.source, pair.target))
    subwords = Subwords.learn(sentences, card.network.subwords)
    return NeuralModel.untrained(card, subwords, fusion_code)


def from_pretrained(
    card: NeuralCard, name: str, settings: FineTuningSettings, fusion_code: Path | None
) -> NeuralModel:
    """A model of transformers, by its hub name or folder, with new picture layers if any."""
    model, tokenizer = load_translator(name)
    if card.tokenizer != "raw":
        log.warning("%s was trained on raw text, and is given tokens. Try `tokenizer: raw`", name)
    marks = language_marks(tokenizer, model.config, (card.source, card.target), settings)
    width = model.config.hidden_size
    heads = math.gcd(card.network.heads, width)
    shape = {"backbone": "transformer", "embedding": width, "hidden": width, "heads": heads}
    changes = {
        "pretrained": PretrainedOrigin(name=name, revision=revision_of(name), marks=marks),
        "network": card.network.model_copy(update=shape),
        "fades_in": bool(card.extractor),
    }
    return NeuralModel.around(card.model_copy(update=changes), model, tokenizer, fusion_code)


def from_finished(
    card: NeuralCard, folder: Path, fusion_code: Path | None, pretrained: str | None
) -> NeuralModel:
    """A model with the subwords, shape and weights of another, and new picture layers if any."""
    if (kind := read_card(folder).get("kind")) != "ovc":
        raise InputError(f"`start_from` takes one network, and {folder} is of the kind {kind}.")
    old = NeuralCard.read(folder)
    if pretrained and pretrained != (old.pretrained and old.pretrained.name):
        raise InputError(
            f"{folder} was not made from {pretrained}. Unset `pretrained` or `start_from`."
        )
    shape = {key: getattr(old.network, key) for key in SHAPE_KEYS}
    changes = {
        "pretrained": old.pretrained,
        "network": card.network.model_copy(update=shape),
        "fades_in": old.fades_in if old.extractor else bool(card.extractor),
        "habits": old.habits or card.habits,  # They say which characters the subwords have.
    }
    card = card.model_copy(update=changes)
    _require_continuable(old, card, folder)
    return NeuralModel.with_weights_of(card, folder, fusion_code, adds_layers=not old.extractor)


def _require_continuable(old: NeuralCard, new: NeuralCard, folder: Path) -> None:
    refusal = f"This system cannot start from {folder}"
    if not old.can_share_tokens_with(new):
        raise InputError(f"{refusal}, whose tokeniser is {old.tokenizer} and not {new.tokenizer}.")
    if (old.source, old.target) != (new.source, new.target):
        if old.pretrained:
            raise InputError(
                f"{refusal}, which is for {old.source}-{old.target}. Try `pretrained`."
            )
        log.warning("The model to start from is for %s-%s", old.source, old.target)
    if old.extractor:
        keys = [k for k in _PICTURE_KEYS if getattr(old.network, k) != getattr(new.network, k)]
        if not keys and new.extractor:
            keys = old.extractor.differences(new.extractor)
        if keys:
            raise InputError(
                f"{refusal}, whose picture layers were trained with another {', '.join(keys)}. "
                "Start from a text-only model instead."
            )
