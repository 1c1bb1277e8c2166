"""How long detection will take on a CPU, so that a user hears of a long wait before it starts."""

from collections.abc import Mapping
from pathlib import Path

from groundmt.progress import log
from groundmt.vision.extractor import Extractor

_HOUR = 3600
_USUAL_PROPOSALS = 1000
_USUAL_SHORTER_SIDE = 375
"""Of a Flickr30K photo. DETR and ResNet enlarge no picture."""
_CHEAPER = {
    "detectron2": "`detector: owl` or `detr`, fewer `vision.detectron2.proposals`",
    "owl": "a smaller `vision.owl.size`, `detector: detr`",
    "detr": "a smaller `vision.detr_size`",
    "siglip": "a smaller `vision.siglip.size`",
}


def cpu_seconds(extractor: Extractor) -> float:
    """Roughly, for one picture on one core. `benchmarks/detectors.py` measures it."""
    if rcnn := extractor.detectron2:
        per_proposal = 0.073 if _has_dilated_res5(rcnn.config) else 0.019
        return 4 + per_proposal * (rcnn.proposals or _USUAL_PROPOSALS)
    if extractor.name == "owl":
        return 0.37 * (extractor.size / 384) ** 2
    if extractor.name == "siglip":
        return 0.3 * (extractor.size / 160) ** 2
    at_224 = 0.25 if extractor.name == "detr" else 0.16
    return at_224 * (min(extractor.size, _USUAL_SHORTER_SIDE) / 224) ** 2


def _has_dilated_res5(config: str) -> bool:
    """Only Visual Genome's configs have this key. Parsing one would take detectron2."""
    return Path(config).is_file() and b"RES5HALVE" in Path(config).read_bytes()


def cost_notice(pictures: Mapping[Extractor, int]) -> str | None:
    """What these extractors will cost on so many pictures each, if that is over an hour."""
    hours = {each: count * cpu_seconds(each) / _HOUR for each, count in pictures.items()}
    if sum(hours.values()) <= 1:
        return None
    dearest = max(hours, key=hours.__getitem__)
    alternatives = filter(None, ["a GPU", _CHEAPER.get(dearest.name)])
    return (
        f"Without a GPU, detection will take about {sum(hours.values()):,.1f} CPU hours, of which "
        f"{dearest.name} takes {hours[dearest]:,.1f} for {pictures[dearest]:,} pictures. The "
        f"alternatives are {', '.join(alternatives)}, and stored features (`bottom_up`, `pool5`)."
    )


def warn_of_cost(extractor: Extractor, pictures: int) -> None:
    """For pictures from outside the workflow, whose boxes have to be found too."""
    if notice := cost_notice({extractor: pictures, extractor.detector: pictures}):
        log.warning("%s", notice)
