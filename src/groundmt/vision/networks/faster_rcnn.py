"""The paper's architecture, through detectron2: Faster R-CNN with res5 pooled over each box."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from groundmt.runtime import InputError, busy
from groundmt.storage.files import written_atomically
from groundmt.storage.schemas.pictures import Objects
from groundmt.vision.extractor import Extractor
from groundmt.vision.networks import rcnn_setup, visual_genome
from groundmt.vision.networks.rcnn_settings import Detectron2Settings
from groundmt.vision.networks.regions import as_row
from groundmt.vision.selection import keep_objects

_REGIONS_AT_ONCE = 32
"""All proposals at once would take gigabytes in res5."""


class FasterRcnnNetwork:
    """Faster R-CNN, as a `RegionSource`.

    `weights` is the file that `fetch_weights` wrote; without it, the model zoo's are used.
    """

    def __init__(self, extractor: Extractor, device: str, weights: Path | None = None) -> None:
        settings, self._extractor = extractor.detectron2, extractor
        assert settings
        if settings.weights and not weights:
            raise InputError(
                "This model's detector has its own weights, which could run code when opened. "
                "Pass --weights with results/CORPUS/objects/detectron2.safetensors."
            )
        self._config = config = rcnn_setup.read_config(settings)
        self._classes = rcnn_setup.class_names(config, settings)
        self._attributes = rcnn_setup.attribute_names(config, settings)
        self._network = rcnn_setup.build_network(config)
        if weights:
            try:
                self._network.load_state_dict(load_file(weights))
            except (OSError, RuntimeError, SafetensorError) as error:
                raise InputError(f"{weights} does not fit {settings.config}: {error}") from error
        else:
            rcnn_setup.load_checkpoint(self._network, settings)
        self._network.to(device, memory_format=torch.channels_last).eval()

    def prepare(self, picture: Image.Image) -> Tensor:
        """The picture, resized as detectron2's `DefaultPredictor` does it."""
        from detectron2.data.transforms import ResizeShortestEdge

        wanted = self._config.INPUT
        values = np.asarray(picture)
        values = values if wanted.FORMAT == "RGB" else np.flip(values, axis=2)
        resize = ResizeShortestEdge([wanted.MIN_SIZE_TEST] * 2, wanted.MAX_SIZE_TEST)
        resized = resize.get_transform(values).apply_image(values)
        return torch.as_tensor(resized.astype(np.float32).transpose(2, 0, 1))

    def __call__(self, images: list[str], pixels: Tensor) -> list[Objects]:
        """Each picture's most confident objects."""
        return list(map(self._objects, images, pixels))

    def _objects(self, image: str, pixels: Tensor) -> Objects:
        network, predictor = self._network, self._network.roi_heads.box_predictor
        batch = network.preprocess_image([{"image": pixels}])
        maps = network.backbone(batch.tensor)
        (proposals,), _ = network.proposal_generator(batch, maps)
        proposed = self._features(maps, proposals.proposal_boxes)
        is_visual_genome = visual_genome.is_its_config(self._config)
        if is_visual_genome:
            found = visual_genome.detections(predictor, proposals, proposed)
        else:
            (found,), _ = predictor.inference(predictor(proposed), [proposals])
        found = found[found.pred_boxes.nonempty()]

        labels = [self._classes[index] for index in found.pred_classes.tolist()]
        kept = keep_objects(labels, self._extractor)
        found, labels = found[kept], [labels[place] for place in kept]
        features = found.features if is_visual_genome else self._features(maps, found.pred_boxes)
        height, width = pixels.shape[1:]
        boxes = found.pred_boxes.tensor.cpu() / torch.tensor([width, height, width, height])
        row = as_row(image, labels, found.scores.tolist(), boxes, features)
        if not self._attributes:
            return row
        attributes = visual_genome.attributes(predictor, features, self._attributes)
        return row._replace(attributes=attributes)

    def _features(self, maps: dict[str, Tensor], boxes: Any) -> Tensor:
        """[boxes, 2048]: the mean of res5 over each box."""
        heads = self._network.roi_heads
        pooled = heads.pooler([maps[name].contiguous() for name in heads.in_features], [boxes])
        return torch.cat([heads.res5(some).mean((2, 3)) for some in pooled.split(_REGIONS_AT_ONCE)])


def fetch_weights(weights: Path, settings: Detectron2Settings) -> None:
    """Store the weights for offline use, which also shows early whether they load."""
    config = rcnn_setup.read_config(settings)
    rcnn_setup.class_names(config, settings)
    rcnn_setup.attribute_names(config, settings)
    network = rcnn_setup.build_network(config)
    with busy("downloading or reading its weights"):
        rcnn_setup.load_checkpoint(network, settings)
    with written_atomically(weights) as new:
        new.write_bytes(save(network.state_dict()))
