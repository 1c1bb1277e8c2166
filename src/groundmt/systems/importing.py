"""The stage that makes a user's model folder one of the corpus's models."""

import shutil
from pathlib import Path

from groundmt.corpus.pairs import languages_of
from groundmt.runtime import InputError
from groundmt.storage.files import written_atomically
from groundmt.storage.model_folder import FUSION_FILE, Languages, read_cards
from groundmt.vision.extractor import Extractor
from groundmt.vision.store import extractor_of

_READS_AND_WRITES = {("raw", "moses"), ("moses", "pretokenized"), ("pretokenized", "moses")}
"""The tokenisers of a model and of a corpus that differ, and still give comparable text."""


def import_model(
    given: Path,
    pairs: Path,
    model: Path,
    trust_code: bool,
    objects: list[Path] | None = None,
    kind: str | None = None,
) -> None:
    """Copy a folder, if its model fits the corpus's `pairs` and their `objects`.

    `kind` is what the plan took it for, which has decided what its other jobs are given.
    """
    cards, corpus = read_cards(given), languages_of(pairs)
    if kind is not None and kind != cards[0].get("kind"):
        raise InputError(
            f"{given} was not there when the run was planned, or is of another kind than the "
            "system's other folders. If this run has made it, give the same command again."
        )
    own = Languages.among(cards[0].items(), given)
    if (own.source, own.target) != (corpus.source, corpus.target):
        raise InputError(
            f"{given} translates {own.source}-{own.target}, not {corpus.source}-{corpus.target}."
        )
    tokenizers = own.tokenizer, corpus.tokenizer
    if own.tokenizer != corpus.tokenizer and tokenizers not in _READS_AND_WRITES:
        raise InputError(
            f"{given} has the tokeniser {own.tokenizer} and the corpus has {corpus.tokenizer}, so "
            "their text cannot be compared. Raw files with `tokenizer: moses` suit most models."
        )
    for card in (card for card in cards if card.get("extractor")):
        extractor = Extractor.parse(card["extractor"], given)
        if objects and (keys := extractor.differences(extractor_of(objects[0]))):
            raise InputError(
                f"{given} takes objects from {extractor.name}, but the corpus's were made with "
                f"another {', '.join(keys)}. Set `detector` and `vision` as `groundmt info` shows."
            )
    with written_atomically(model) as new:
        shutil.copytree(given, new, copy_function=shutil.copyfile)
        # In the copy, no link can hide the file.
        if not trust_code and any(new.rglob(FUSION_FILE)):
            raise InputError(
                f"This would run the {FUSION_FILE} in {given}. If you trust it, give the system "
                "`trust_code: true`."
            )
