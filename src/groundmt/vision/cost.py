"""How long detection will take on a CPU, so that a user hears of a long wait before it starts."""

from collections.abc import Mapping

from groundmt.runtime import OF_THIS_RUN, log
from groundmt.vision.detectors import detector_of
from groundmt.vision.extractor import Extractor

_HOUR = 3600


def cost_notice(pictures: Mapping[Extractor, int]) -> str | None:
    """What these extractors will cost on so many pictures each, if that is over an hour."""
    hours = {each: n * detector_of(each).cpu_seconds(each) / _HOUR for each, n in pictures.items()}
    if sum(hours.values()) <= 1:
        return None
    dearest = max(hours, key=hours.__getitem__)
    alternatives = filter(None, ["a GPU", detector_of(dearest).cheaper])
    return (
        f"Without a GPU, detection will take about {sum(hours.values()):,.1f} CPU hours, of which "
        f"{dearest.name} takes {hours[dearest]:,.1f} for {pictures[dearest]:,} pictures. The "
        f"alternatives are {', '.join(alternatives)}, and stored features (`bottom_up`, `pool5`)."
    )


def warn_of_cost(extractor: Extractor, pictures: int) -> None:
    """Warn of a long wait for pictures from outside the workflow, their boxes included."""
    if notice := cost_notice({extractor: pictures, extractor.detector: pictures}):
        log.warning("%s", notice, extra=OF_THIS_RUN)
