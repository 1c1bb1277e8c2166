"""A filled system's folder, which holds that of its translator, and the stage that writes it."""

import shutil
from pathlib import Path
from typing import Literal

from groundmt.corpus.learned import Learned
from groundmt.corpus.pairs import languages_of
from groundmt.filling.model import Filler
from groundmt.runtime import InputError
from groundmt.settings.shared import DegradationSettings
from groundmt.storage import model_folder
from groundmt.storage.model_folder import Languages
from groundmt.storage.provenance import Provenance
from groundmt.storage.schemas.text import CAPTIONS
from groundmt.vision.extractor import Extractor

TRANSLATOR, _FILLER = "translator", "filler.safetensors"


class FilledCard(model_folder.ModelCard):
    """What `model.json` holds for a filled system."""

    kind: Literal["filled"] = "filled"
    extractor: Extractor | None


def read_filler(folder: Path, device: str = "cpu") -> Filler:
    """Open the filler of a model folder."""
    with model_folder.reading(folder):
        return Filler.load(folder / _FILLER, device)


def add_filler(
    filler: Path,
    translator: Path,
    training_pairs: Path,
    val_pairs: Path,
    captions: Path,
    model: Path,
    provenance: Provenance,
    degradation: DegradationSettings | None,
    lexicon: Path | None = None,
) -> None:
    """Write the folder. It reads and writes text as its translator does.

    `captions` are what the filler was trained on.
    """
    own = Languages.among(model_folder.read_card(translator).items(), translator)
    if not own.can_share_tokens_with(corpus := languages_of(training_pairs)):
        raise InputError(
            f"The translator has the tokeniser {own.tokenizer}, so it cannot read the words of a "
            f"filler that has learned from {corpus.tokenizer} text."
        )
    card = FilledCard(
        **dict(own),
        extractor=Filler.load(filler).card.extractor,
        degradation=degradation,
        provenance=provenance.completed(training_pairs, val_pairs),
    )
    learned = Learned.of_tokens(CAPTIONS, [captions]).as_file()
    with card.writing(
        model, {_FILLER: filler, model_folder.LEXICON_FILE: lexicon, **learned}
    ) as new:
        shutil.copytree(translator, new / TRANSLATOR, copy_function=model_folder.share)
