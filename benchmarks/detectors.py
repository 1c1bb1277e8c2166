"""The CPU seconds that each detector takes for a photo of Flickr30K's usual size, on one thread.

Under detectron2's Python, with `src` on PYTHONPATH, it times Faster R-CNN with random weights.
`--config` and `--classes` choose Visual Genome's, whose attribute head is not timed. The figures
for Faster R-CNN in docs/speed.md were taken with `--photos 1`.
"""

import argparse
import json
import time
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from safetensors.torch import save_file

from groundmt.corpus.pictures.files import open_picture
from groundmt.vision.detection import detect
from groundmt.vision.detectors import VisionSettings
from groundmt.vision.networks import rcnn_setup
from groundmt.vision.networks.rcnn_settings import Detectron2Settings

SIZE = 500, 375


def seconds(extractor, photos, **given):
    """The first round loads the model."""
    list(detect(extractor, dict([*photos.items()][:1]), **given))
    started = time.process_time()
    list(detect(extractor, photos, **given))
    return round((time.process_time() - started) / len(photos), 2)


def from_the_hub(photos):
    nouns = tuple((f"noun {number}", 1) for number in range(400))
    for size in (384, 768):
        owl = VisionSettings(owl={"size": size}).extractor("owl")
        yield f"owl at {size} px", seconds(owl.model_copy(update={"nouns": nouns}), photos)
    for name in ("detr", "image", "views"):
        yield name, seconds(VisionSettings().extractor(name), photos)


def faster_rcnn(photos, weights, config, classes):
    torch.manual_seed(1)
    chosen = {"config": config, "classes": classes} if config else {}
    state = rcnn_setup.build_network(
        rcnn_setup.read_config(Detectron2Settings(**chosen))
    ).state_dict()
    for name, values in state.items():
        # Untrained normalisation would let the activations double in each block.
        if name.endswith(("stem.conv1.norm.weight", "conv3.norm.weight")):
            values *= 0.05
    save_file(state, weights)
    for proposals in (100, 300, 1000):
        settings = VisionSettings(detectron2={**chosen, "proposals": proposals})
        extractor = settings.extractor("detectron2")
        yield f"{proposals} proposals", seconds(extractor, photos, weights=weights)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--photos", type=int, default=4)
    parser.add_argument("--config", help="a detectron2 config, in place of the default")
    parser.add_argument("--classes", help="its class names")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    with TemporaryDirectory() as scratch:
        files = sorted((arguments.data / "flickr30k-images").iterdir())[: arguments.photos]
        photos = {file.name: Path(scratch, file.name) for file in files}
        for file in files:
            open_picture(file).resize(SIZE).save(photos[file.name])
        if find_spec("detectron2"):
            weights = Path(scratch, "weights")
            timed = faster_rcnn(photos, weights, arguments.config, arguments.classes)
        else:
            timed = from_the_hub(photos)
        print(json.dumps(dict(timed)))


if __name__ == "__main__":
    main()
