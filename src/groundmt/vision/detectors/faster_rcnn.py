"""The detector `detectron2`."""

import os
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from groundmt.corpus.settings import CorpusSettings
from groundmt.runtime import InputError
from groundmt.storage.paths import Inputs, Paths
from groundmt.vision.detectors.base import Detector
from groundmt.vision.extractor import Extractor
from groundmt.vision.networks.rcnn_settings import Detectron2Settings

_USUAL_PROPOSALS = 1000


class FasterRcnn(Detector):
    """The paper's architecture, which runs in a conda environment of its own."""

    note = "Objects are detected by detectron2 with {config} and {weights}."
    network = "groundmt.vision.networks.faster_rcnn:FasterRcnnNetwork"
    environment = "detectron2"
    cheaper = "`detector: owl` or `detr`, fewer `vision.detectron2.proposals`"

    detectron2: Detectron2Settings = Detectron2Settings()

    def stored(self) -> dict[str, Any]:
        return {"detectron2": self.detectron2}

    def inputs(self, paths: Paths) -> Inputs:
        """The weights, in a form that needs no download and no pickle."""
        return {"weights": paths.detector_weights}

    def own_files(self) -> list[str]:
        given = self.detectron2
        named = [name for name in (given.weights, given.classes, given.attributes) if name]
        return [*_config_and_bases(Path(given.config)), *(n for n in named if "://" not in n)]

    def note_fields(self, corpus: CorpusSettings) -> dict[str, Any]:
        weights = self.detectron2.weights or "the model zoo's weights"
        return {"config": self.detectron2.config, "weights": weights}

    @classmethod
    def cpu_seconds(cls, extractor: Extractor) -> float:
        """The cost grows with the proposals, and faster with Visual Genome's dilated res5."""
        assert extractor.detectron2
        config, proposals = Path(extractor.detectron2.config), extractor.detectron2.proposals
        # Only Visual Genome's configs have this key. Parsing one would take detectron2.
        is_dilated = config.is_file() and b"RES5HALVE" in config.read_bytes()
        return 4 + (0.073 if is_dilated else 0.019) * (proposals or _USUAL_PROPOSALS)

    @classmethod
    def require_runnable(cls, extractor: Extractor) -> None:
        """Refuse without detectron2, and refuse weights that a stranger's model folder names."""
        has_weights = extractor.detectron2 and extractor.detectron2.weights
        if has_weights or not find_spec("detectron2"):
            need = "weights of its own" if has_weights else "detectron2, which is not installed"
            raise InputError(
                f"This model's detector needs {need}. Run `groundmt detect` on the pictures, and "
                "pass its output with --features."
            )


def _config_and_bases(config: Path) -> list[str]:
    """A config file, and the `_BASE_` files that it builds on."""
    files = []
    while config.is_file() and str(config) not in files:
        files.append(str(config))
        if base := re.search(
            rb"""^_BASE_: *["']?([^"'\r\n]+)""", config.read_bytes(), re.MULTILINE
        ):
            config = Path(os.path.normpath(config.parent / os.fsdecode(base[1])))
    return files
