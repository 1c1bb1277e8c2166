"""The stage that packs the trained tables into an untuned system, which all its variants share."""

from pathlib import Path

from groundmt.btg.chart import FEATURES
from groundmt.btg.model import BtgCard
from groundmt.btg.storage import write_tables
from groundmt.corpus.text import languages_of
from groundmt.settings.stages import GrammarSettings

_FIRST_WEIGHTS = dict(zip(FEATURES, (0.2, 0.2, 0.1, 0.1, 0.2, 0.9, -0.7, 0.4, 1.2), strict=True))


def pack_tables(
    pairs: Path, phrases: Path, reordering: Path, ngrams: Path, tables: Path, tagged: bool
) -> None:
    grammar = GrammarSettings(boundary_tags=tagged)
    card = BtgCard(**dict(languages_of(pairs)), grammar=grammar, weights=_FIRST_WEIGHTS)
    with card.writing(tables) as new:
        write_tables(phrases, reordering, ngrams, new)
