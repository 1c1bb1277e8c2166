"""`groundmt detect`: a model's detector, here or in a conda environment of its own."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic_core import to_json

from groundmt.cli.project import WORKFLOW, snakemake_command
from groundmt.corpus.pictures.files import read_image_list
from groundmt.runtime import InputError
from groundmt.runtime.devices import choose_device
from groundmt.storage.model_folder import read_cards
from groundmt.vision.cost import warn_of_cost
from groundmt.vision.detection import detect_listed
from groundmt.vision.detectors import detector_of
from groundmt.vision.detectors.base import Detector
from groundmt.vision.extractor import Extractor


def detect_for_model(
    model: Path, images: Path, output: Path, use_conda: bool, weights: Path | None, device: str
) -> None:
    """Write the objects that the model's own detector finds in the listed pictures."""
    extractor = _extractor_in(model)
    environment = detector_of(extractor.detector).environment
    in_conda = use_conda and environment != Detector.environment
    inputs = {"weights": weights} if weights and extractor.detector.detectron2 else {}
    # The conda environment has a PyTorch of its own, which may have a GPU where this one has none.
    own_device = choose_device(device) if extractor.boxes_from or not in_conda else device
    if not own_device.startswith("cuda"):
        warn_of_cost(extractor, len(set(read_image_list(images))))
    if not in_conda:
        detect_listed(images, output, extractor, own_device, **inputs)
        return
    with TemporaryDirectory() as scratch:
        found = Path(scratch, "boxes.parquet") if extractor.boxes_from else output
        call = {"images": images, "objects": found, "extractor": extractor.detector, **inputs}
        config = Path(scratch, "config.json")
        config.write_bytes(to_json({"device": device, "environment": environment, "call": call}))
        options = "--use-conda", "--quiet", "all", "--configfile", str(config)
        if subprocess.call(
            snakemake_command("--snakefile", str(WORKFLOW / "detect.smk"), *options)
        ):
            raise InputError("The detector failed in its conda environment; see above.")
        if extractor.boxes_from:
            detect_listed(images, output, extractor, own_device, detected=found)


def _extractor_in(model: Path) -> Extractor:
    """The extractor of the model, or of one of its parts."""
    for card in read_cards(model):
        if stored := card.get("extractor"):
            return Extractor.parse(stored, model)
    raise InputError(f"{model} looks at no picture, so it has no detector.")
