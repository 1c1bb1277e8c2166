"""An ensemble's folder, which holds those of its members, and the stage that writes it."""

import shutil
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Literal

from groundmt.corpus.learned import Learned
from groundmt.neural.ensemble.network import EnsembleNetwork
from groundmt.neural.model import NeuralModel, SeeingCard, SubwordModel
from groundmt.runtime import InputError
from groundmt.settings.base import Count
from groundmt.storage import model_folder
from groundmt.storage.provenance import Provenance


class EnsembleCard(SeeingCard):
    """What `model.json` holds for an ensemble."""

    kind: Literal["ensemble"] = "ensemble"
    members: Count
    """Their subfolders are numbered from 1."""


def load_neural(folder: Path, trust_code: bool = False, device: str = "cpu") -> SubwordModel:
    """Open the folder of one network, or of an ensemble."""
    if model_folder.read_card(folder).get("kind") != "ensemble":
        return NeuralModel.load(folder, trust_code, device)
    card = EnsembleCard.read(folder)
    folders = (folder / str(number + 1) for number in range(card.members))
    members = [(str(each), load_neural(each, trust_code, device)) for each in folders]
    require_combinable(members)
    network = EnsembleNetwork([member.network for _, member in members])
    return SubwordModel(card, members[0][1].subwords, network)


def combine_models(
    members: list[Path], names: list[str], model: Path, provenance: Provenance
) -> None:
    """Write an ensemble's folder. `names` are what a message calls the members."""
    opened = [load_neural(folder, trust_code=True) for folder in members]
    require_combinable(list(zip(names, opened, strict=True)))
    # The ensemble reads text and pictures as a member does, and that one must see them if any does.
    place = max(range(len(opened)), key=lambda index: opened[index].card.feature_width)
    own = {"kind": "ensemble", "members": len(members), "provenance": provenance.completed()}
    card = EnsembleCard.among([*opened[place].card, *own.items()])
    lexicon = members[place] / model_folder.LEXICON_FILE
    files = {lexicon.name: lexicon if lexicon.exists() else None, **Learned().as_file()}
    with card.writing(model, files) as new:
        for number, folder in enumerate(members, 1):
            shutil.copytree(folder, new / str(number), copy_function=model_folder.share)


def require_combinable(members: list[tuple[str, SubwordModel]]) -> None:
    """Refuse members that cannot share one search, with the reason."""
    for (name, one), (other_name, other) in combinations(members, 2):
        if reason := next(_differences(one, other), None):
            raise InputError(f"{name} and {other_name} cannot be in one ensemble: {reason}")


def _differences(one: SubwordModel, other: SubwordModel) -> Iterator[str]:
    ours, theirs = one.card, other.card
    if (ours.source, ours.target) != (theirs.source, theirs.target):
        yield f"they are for {ours.source}-{ours.target} and {theirs.source}-{theirs.target}."
    if not ours.can_share_tokens_with(theirs):
        yield f"their tokenisers are {ours.tokenizer} and {theirs.tokenizer}."
    if one.subwords.identity != other.subwords.identity:
        yield (
            "their subwords differ, so they predict different things. Give them the same training "
            "text and `network.subwords`, or let one `start_from` the other."
        )
    if ours.extractor and theirs.extractor:
        if keys := ours.extractor.differences(theirs.extractor):
            yield f"their objects were made with another {', '.join(keys)}."
        if ours.hard_masking != theirs.hard_masking:
            yield "hard masking would hide different objects from them."
