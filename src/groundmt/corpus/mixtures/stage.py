"""The stage that gathers the sets that a system trains on."""

from pathlib import Path

from groundmt.corpus.pairing import cleaned, with_habits
from groundmt.corpus.pairs import languages_of
from groundmt.corpus.settings import CleaningSettings
from groundmt.runtime import InputError, log
from groundmt.storage.model_folder import Languages
from groundmt.storage.schemas.text import PAIRS, Pair


def mix_sets(
    parts: list[Path],
    pairs: Path,
    weights: list[float],
    backwards: bool,
    cleaning: CleaningSettings | None,
) -> None:
    """Write the pairs of some sets as one file, each pair once, with each set's weight beside them.

    `backwards` swaps the languages.
    """
    rows, sizes = list[Pair](), dict[str, int]()
    for part in parts:
        name, own = PAIRS.about(part)["split"], PAIRS.read(part)
        if cleaning:
            own = list(cleaned(own, cleaning, dropped={}))
        if not own:
            raise InputError(
                f"No pair of {name} is left. See the log, and the `cleaning` settings."
            )
        log.info("%s: %d pairs", name, len(own))
        rows += own
        sizes[name] = len(own)
    languages = languages_of(parts[0])
    if backwards:
        rows = [row._replace(source=row.target, target=row.source, alternatives=[]) for row in rows]
        languages = _swapped(languages)
    else:
        languages = with_habits(languages, rows, len(rows))
    about = {"sizes": sizes, "weights": dict(zip(sizes, weights, strict=True))}
    PAIRS.write(pairs, rows, settings=cleaning or {}, **dict(languages), **about)


def _swapped(languages: Languages) -> Languages:
    other = {"source": "target", "target": "source"}
    swapped = {side: getattr(languages, other[side]) for side in other}
    casing = {other[side]: each for side, each in languages.casing.items()}
    return languages.model_copy(update={**swapped, "casing": casing, "habits": None})
