"""What a table says of the sets that its systems were trained on, if they chose their own."""

from collections.abc import Iterator
from pathlib import Path

from groundmt.storage.schemas.text import PAIRS


def training_notes(mixtures: dict[Path, list[str]]) -> Iterator[str]:
    """The size and weight of each mixture's sets. `mixtures` has the systems trained on each."""
    for mixture, systems in mixtures.items():
        about = PAIRS.about(mixture)
        sizes = (
            f"{size:,} pairs of {name}" + (f" at weight {weight:g}" if weight != 1 else "")
            for (name, size), weight in zip(
                about["sizes"].items(), about["weights"].values(), strict=True
            )
        )
        pair = f"{about['source']}-{about['target']}"
        yield f"Training of {', '.join(systems)} ({pair}): {', '.join(sizes)}."
