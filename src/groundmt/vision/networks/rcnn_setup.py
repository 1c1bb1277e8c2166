"""From the settings to a detectron2 network: its config, its names and its checkpoint."""

from importlib.util import find_spec
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch

from groundmt.runtime import InputError, first_few, log
from groundmt.storage.files import read_lines
from groundmt.vision.importing.bottom_up import read_vocabulary
from groundmt.vision.networks import visual_genome
from groundmt.vision.networks.rcnn_settings import Detectron2Settings

_OTHER_DETECTOR = "Or choose another detector: `--config detector=owl` or `--config detector=detr`."


def read_config(settings: Detectron2Settings) -> Any:
    """Read the config file, set it up for inference, and apply the settings."""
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
    visual_genome.add_keys(config)
    try:
        is_own = Path(settings.config).exists()
        file = settings.config if is_own else get_config_file(settings.config)
        config.merge_from_file(file, allow_unsafe=False)
    except (RuntimeError, KeyError, ValueError, YAMLError) as error:
        raise InputError(f"detectron2 cannot read the config {settings.config}: {error}") from error
    if config.MODEL.ROI_HEADS.NAME != "Res5ROIHeads":
        raise InputError(f"{settings.config} is not a C4 model, so it has no res5 to pool.")
    config.MODEL.DEVICE, config.MODEL.MASK_ON = "cpu", False
    config.MODEL.ROI_HEADS.SCORE_THRESH_TEST = settings.threshold
    config.TEST.DETECTIONS_PER_IMAGE = -1  # All of them, since we choose among them.
    rpn = config.MODEL.RPN
    if settings.proposals:
        rpn.POST_NMS_TOPK_TEST = min(rpn.POST_NMS_TOPK_TEST, settings.proposals)
    if (rpn_width := config.MODEL.PROPOSAL_GENERATOR.HID_CHANNELS) > 0:
        rpn.CONV_DIMS = [rpn_width]  # detectron2's own name for the port's key.
    return config


def build_network(config: Any) -> Any:
    """The network of a config, with random weights."""
    from detectron2.modeling import build_model

    network = build_model(config)
    visual_genome.adapt(network, config)
    return network


def class_names(config: Any, settings: Detectron2Settings) -> list[str]:
    """The name of each class: from the user's file, or else from the config's training set."""
    from detectron2.data import MetadataCatalog

    if settings.classes:
        read = read_vocabulary if visual_genome.is_its_config(config) else read_lines
        names = read(Path(settings.classes))
    else:
        trained_on = map(MetadataCatalog.get, config.DATASETS.TRAIN[:1])
        names = [name for dataset in trained_on for name in dataset.get("thing_classes", [])]
    if len(names) != (wanted := config.MODEL.ROI_HEADS.NUM_CLASSES):
        raise InputError(
            f"{settings.config} has {wanted} classes, but {len(names)} names were found. "
            "Set `vision.detectron2.classes` to a file with one name a line."
        )
    return names


def attribute_names(config: Any, settings: Detectron2Settings) -> list[str]:
    """The name of each attribute. Empty if the settings name none, and objects then get none."""
    if not settings.attributes:
        return []
    names, head = read_vocabulary(Path(settings.attributes)), config.MODEL.ROI_BOX_HEAD
    if len(names) != (wanted := head.NUM_ATTRS if head.ATTR else 0):
        raise InputError(
            f"{settings.config} has {wanted} attributes, but {settings.attributes} names "
            f"{len(names)}. Correct `vision.detectron2.attributes`, or leave it out."
        )
    return names


def load_checkpoint(network: Any, settings: Detectron2Settings) -> None:
    """Fill every weight of the network, or fail."""
    from detectron2.checkpoint import DetectionCheckpointer
    from detectron2.model_zoo import get_checkpoint_url

    left_over: list[str] = []

    def note_left_over(_: object, mismatch: Any) -> None:
        # Old checkpoints hold their anchors, which are no weights.
        left_over.extend(key for key in mismatch.unexpected_keys if "cell_anchors" not in key)

    # detectron2 only warns of weights that do not fit, and leaves them random. NaN exposes them.
    for values in network.state_dict().values():
        if values.is_floating_point():
            values.fill_(torch.nan)
    fixes = f"Set `vision.detectron2.weights` to a file for {settings.config}. {_OTHER_DETECTOR}"
    try:
        with network.register_load_state_dict_post_hook(note_left_over):
            file = settings.weights or get_checkpoint_url(settings.config)
            DetectionCheckpointer(network).load(file)
    except (AssertionError, EOFError, OSError, RuntimeError, UnpicklingError) as error:
        raise InputError(f"detectron2 has no weights: {error}\n{fixes}") from error
    if unset := [name for name, values in network.state_dict().items() if values.isnan().any()]:
        raise InputError(f"detectron2's weights lack {first_few(unset)}.\n{fixes}")
    if left_over:
        log.warning("The detector does not use these weights: %s", first_few(left_over))
