"""The stage that trains the class-based language model (Brown et al. 1992).

A word's probability is that of its class after the classes before it, times that of the word in
its class. There are few classes, so the n-grams can be longer than those of words.
"""

from pathlib import Path

import numpy as np

from groundmt.btg.lm.clustering import find_classes
from groundmt.btg.lm.kneser_ney import estimate, target_text
from groundmt.btg.settings import LanguageModelSettings
from groundmt.corpus.encoding import RESERVED, UNKNOWN, Ragged, Vocabulary
from groundmt.storage.schemas.phrase_based import NGRAMS, WORD_CLASSES


def estimate_class_model(
    pairs: Path,
    word_classes: Path,
    class_ngrams: Path,
    settings: LanguageModelSettings,
    monolingual: list[Path] | None = None,
) -> None:
    """Cluster the target words, and estimate an n-gram model of their classes."""
    text, words = target_text(pairs, monolingual)
    classes = find_classes(text, len(words), settings.classes)
    names = Vocabulary([*RESERVED, *map(str, range(1, classes.max() - UNKNOWN + 1))])
    counts = np.bincount(text.values, minlength=len(words)).clip(min=1)
    counts[: len(RESERVED)] = 0
    shares = np.divide(
        counts, np.bincount(classes, counts)[classes], out=np.ones(len(words)), where=counts > 0
    )
    columns = {
        "word": words.spellings(),
        "word_class": names.spellings().take(classes),
        "log_probability": np.log(shares).astype(np.float32),
    }
    WORD_CLASSES.write_columns(word_classes, columns, settings=settings)
    text, prune = Ragged(classes[text.values], text.offsets), settings.prunes(len(text.values))
    # No class is rare, so the shortest n-grams always get the fixed discounts.
    parts = estimate(text, names, settings.class_order, prune, quiet=True)
    NGRAMS.write_parts(class_ngrams, parts, settings=settings)
