"""Which of a picture's candidate objects are kept."""

from collections.abc import Iterable, Sequence

from groundmt.vision.extractor import Extractor


def keep_objects(
    labels: Iterable[str], extractor: Extractor, regions: Sequence[int] | None = None
) -> list[int]:
    """The places of the candidates to keep, given their labels with the most confident first.

    If a region is a candidate under several names, `regions` says which each candidate is, and a
    region is kept only once.
    """
    kept: list[int] = []
    taken_labels, taken_regions = set(), set()
    for place, label in enumerate(labels):
        region = place if regions is None else regions[place]
        if region in taken_regions or (extractor.one_per_name and label in taken_labels):
            continue
        taken_labels.add(label)
        taken_regions.add(region)
        kept.append(place)
        if len(kept) == extractor.objects:
            break
    return kept
