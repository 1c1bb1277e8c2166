"""The stage that packs the trained tables into an untuned system, which all its variants share."""

from pathlib import Path

from groundmt.btg.features import FEATURES
from groundmt.btg.model import BtgCard
from groundmt.btg.settings import GrammarSettings
from groundmt.btg.storage import write_tables
from groundmt.corpus.pairs import languages_of


def pack_tables(
    pairs: Path,
    phrases: Path,
    reordering: Path,
    ngrams: Path,
    word_classes: Path,
    class_ngrams: Path,
    tables: Path,
    boundaries: bool,
    quantize: bool,
) -> None:
    """Write a model folder that has the trained tables and each feature's first weight."""
    grammar = GrammarSettings(boundary_tags=boundaries)
    weights = {name: feature.first_weight for name, feature in FEATURES.items()}
    card = BtgCard(**dict(languages_of(pairs)), grammar=grammar, weights=weights)
    with card.writing(tables) as new:
        write_tables(phrases, reordering, ngrams, word_classes, class_ngrams, new, quantize)
