"""What a table says of the sets that its systems were trained on, if they chose their own."""

from collections.abc import Iterator
from pathlib import Path

from groundmt.corpus.pairs import count_overlap
from groundmt.storage.schemas.text import PAIRS


def training_notes(mixtures: dict[Path, list[str]], pairs: list[Path]) -> Iterator[str]:
    """Each mixture's size, and how many of its sentences are in each scored set and in val.

    `mixtures` has the systems that are trained on each.
    """
    for mixture, systems in mixtures.items():
        about = PAIRS.about(mixture)
        sizes = (
            f"{size:,} pairs of {name}" + (f" at weight {weight:g}" if weight != 1 else "")
            for (name, size), weight in zip(
                about["sizes"].items(), about["weights"].values(), strict=True
            )
        )
        held_out = {
            own["split"]: file
            for file in pairs
            if (own := PAIRS.about(file))["target"] == about["target"]
            and own["split"] != own["train"]
        }
        overlap = (f"{count_overlap(mixture, file):,} in {name}" for name, file in held_out.items())
        yield (
            f"Training of {', '.join(systems)} ({about['source']}-{about['target']}): "
            f"{', '.join(sizes)}. Of these, the source or the target is also in a held-out set: "
            f"{', '.join(overlap)}."
        )
