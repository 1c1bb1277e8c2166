"""The paper's architecture, through detectron2: Faster R-CNN with res5 pooled over each box."""

from importlib.util import find_spec
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from groundmt.artifacts import Objects
from groundmt.devices import best_device
from groundmt.errors import InputError
from groundmt.files import read_lines, written_atomically
from groundmt.progress import examples
from groundmt.settings.stages import Detectron2Settings
from groundmt.vision.regions import as_row

_OTHER_DETECTOR = "Or choose the other detector with `--config detector=detr`."


class FasterRcnn:
    """`weights` is the file that `fetch_weights` wrote; without it, the model zoo's are used."""

    def __init__(self, settings: Detectron2Settings, objects: int, weights: Path | None) -> None:
        if settings.weights and not weights:
            raise InputError(
                "This model's detector has its own weights, which could run code when opened. "
                "Pass --weights with results/CORPUS/objects/detectron2.safetensors."
            )
        self._config = config = _read_config(settings)
        config.TEST.DETECTIONS_PER_IMAGE = objects
        config.MODEL.ROI_HEADS.SCORE_THRESH_TEST = settings.threshold
        self._classes, self._network = _class_names(config, settings), _build(config)
        if weights:
            try:
                self._network.load_state_dict(load_file(weights))
            except (OSError, RuntimeError, SafetensorError) as error:
                raise InputError(f"{weights} does not fit {settings.config}: {error}") from error
        else:
            _load_checkpoint(self._network, settings)
        self._network.to(best_device()).eval()

    def prepare(self, picture: Image.Image) -> Tensor:
        """As detectron2's `DefaultPredictor` does."""
        from detectron2.data.transforms import ResizeShortestEdge

        wanted = self._config.INPUT
        values = np.asarray(picture)[:, :, :: 1 if wanted.FORMAT == "RGB" else -1]
        resize = ResizeShortestEdge([wanted.MIN_SIZE_TEST] * 2, wanted.MAX_SIZE_TEST)
        resized = resize.get_transform(values).apply_image(values)
        return torch.as_tensor(resized.astype(np.float32).transpose(2, 0, 1))

    def __call__(self, images: list[str], pixels: Tensor) -> list[Objects]:
        # One at a time: a thousand proposals take gigabytes in res5.
        return list(map(self._objects, images, pixels))

    def _objects(self, image: str, pixels: Tensor) -> Objects:
        network, heads = self._network, self._network.roi_heads
        batch = network.preprocess_image([{"image": pixels}])
        maps = network.backbone(batch.tensor)
        (found,), _ = heads(batch, maps, network.proposal_generator(batch, maps)[0])
        found = found[found.pred_boxes.nonempty()]
        inside = heads.pooler([maps[name] for name in heads.in_features], [found.pred_boxes])
        height, width = pixels.shape[1:]
        boxes = found.pred_boxes.tensor.cpu() / torch.tensor([width, height, width, height])
        labels = [self._classes[index] for index in found.pred_classes.tolist()]
        return as_row(image, labels, found.scores.tolist(), boxes, heads.res5(inside).mean((2, 3)))


def fetch_weights(weights: Path, settings: Detectron2Settings) -> None:
    """Show before any long job that the detector works, and store weights that need no network."""
    config = _read_config(settings)
    _class_names(config, settings)
    network = _build(config)
    _load_checkpoint(network, settings)
    with written_atomically(weights) as new:
        new.write_bytes(save(network.state_dict()))


def _read_config(settings: Detectron2Settings) -> Any:
    if not find_spec("detectron2"):
        raise InputError(
            "detectron2 is not installed. Run with `--use-conda`, which installs it. "
            + _OTHER_DETECTOR
        )
    from detectron2.config import get_cfg
    from detectron2.model_zoo import get_config_file
    from detectron2.utils.file_io import PathManager
    from yaml import YAMLError

    PathManager.set_logging(False)  # Its telemetry hook is broken, and prints a traceback.
    config = get_cfg()
    try:
        file = (
            settings.config if Path(settings.config).exists() else get_config_file(settings.config)
        )
        config.merge_from_file(file, allow_unsafe=False)
    except (RuntimeError, KeyError, ValueError, YAMLError) as error:
        raise InputError(f"detectron2 cannot read the config {settings.config}: {error}") from error
    if config.MODEL.ROI_HEADS.NAME != "Res5ROIHeads":
        raise InputError(f"{settings.config} is not a C4 model, so it has no res5 to pool.")
    config.MODEL.DEVICE, config.MODEL.MASK_ON = "cpu", False
    return config


def _build(config: Any) -> Any:
    from detectron2.modeling import build_model

    return build_model(config)


def _class_names(config: Any, settings: Detectron2Settings) -> list[str]:
    from detectron2.data import MetadataCatalog

    if settings.classes:
        names = read_lines(Path(settings.classes))
    else:
        trained_on = map(MetadataCatalog.get, config.DATASETS.TRAIN[:1])
        names = [name for dataset in trained_on for name in dataset.get("thing_classes", [])]
    if len(names) != (wanted := config.MODEL.ROI_HEADS.NUM_CLASSES):
        raise InputError(
            f"{settings.config} has {wanted} classes, but {len(names)} names were found. "
            "Set `vision.detectron2.classes` to a file with one name a line."
        )
    return names


def _load_checkpoint(network: Any, settings: Detectron2Settings) -> None:
    from detectron2.checkpoint import DetectionCheckpointer
    from detectron2.model_zoo import get_checkpoint_url

    # detectron2 only warns of weights that do not fit, and leaves them random. This shows them.
    for parameter in network.parameters():
        parameter.data.fill_(torch.nan)
    fixes = f"Set `vision.detectron2.weights` to a file for {settings.config}. {_OTHER_DETECTOR}"
    try:
        DetectionCheckpointer(network).load(settings.weights or get_checkpoint_url(settings.config))
    except (AssertionError, EOFError, OSError, RuntimeError, UnpicklingError) as error:
        raise InputError(f"detectron2 has no weights: {error}\n{fixes}") from error
    if unset := [name for name, values in network.named_parameters() if values.isnan().any()]:
        raise InputError(f"detectron2's weights lack {examples(unset)}.\n{fixes}")
