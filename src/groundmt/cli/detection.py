"""`groundmt detect`: a model's detector, here or in detectron2's own environment."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic_core import to_json

from groundmt.cli.project import WORKFLOW, snakemake_command
from groundmt.corpus.pictures import read_image_list
from groundmt.devices import choose_device
from groundmt.errors import InputError
from groundmt.model_folder import kind_of
from groundmt.neural.model import NeuralCard
from groundmt.systems.joined import NEURAL
from groundmt.vision.cost import warn_of_cost
from groundmt.vision.detection import detect_listed


def detect_for_model(
    model: Path, images: Path, output: Path, use_conda: bool, weights: Path | None, device: str
) -> None:
    kind = kind_of(model)
    card = None if kind == "btg" else NeuralCard.read(model / NEURAL if kind == "joined" else model)
    if not (extractor := card and card.extractor):
        raise InputError(f"{model} looks at no picture, so it has no detector.")
    in_conda = use_conda and extractor.detector.detectron2
    # The conda environment has a PyTorch of its own, which may have a GPU where this one has none.
    own_device = choose_device(device) if extractor.boxes_from or not in_conda else device
    if not own_device.startswith("cuda"):
        warn_of_cost(extractor, len(set(read_image_list(images))))
    if not in_conda:
        detect_listed(images, output, extractor, own_device, weights)
        return
    with TemporaryDirectory() as scratch:
        found = Path(scratch, "boxes.parquet") if extractor.boxes_from else output
        call = {"images": images, "objects": found, "weights": weights}
        config = Path(scratch, "config.json")
        config.write_bytes(
            to_json({"device": device, "call": {**call, "extractor": extractor.detector}})
        )
        options = "--use-conda", "--quiet", "all", "--configfile", str(config)
        if subprocess.call(snakemake_command(WORKFLOW / "detect.smk", *options)):
            raise InputError("The detector failed in its conda environment; see above.")
        if extractor.boxes_from:
            detect_listed(images, output, extractor, own_device, detected=found)
