"""The sources `bottom_up` and `pool5`. Their files are settings of the corpus."""

from functools import partial
from typing import Any

from groundmt.corpus.locations import CorpusLocations
from groundmt.corpus.settings import CorpusSettings
from groundmt.storage.paths import Inputs
from groundmt.vision.detectors.base import ONE_OBJECT, Importer


class BottomUp(Importer):
    """Stored objects of bottom-up attention, as TSV files or as the OVC authors' arrays."""

    note = "Objects are imported from bottom-up-attention files."

    def stage(self, corpus: CorpusSettings, missing: str) -> tuple[str, dict[str, str]] | None:
        if not corpus.bottom_up:
            return None
        if corpus.bottom_up.npy:
            return "vision.importing.stages:import_padded_objects", {}
        return "vision.importing.stages:import_bottom_up", {"missing": missing}

    def files(self, locations: CorpusLocations, split: str) -> Inputs:
        given, of_set = locations.corpus.bottom_up, partial(locations.file_of_set, split=split)
        assert given
        if given.npy:
            labels = of_set("bottom_up.npy_labels", given.npy_labels)
            return {"array": of_set("bottom_up.npy", given.npy), "labels": labels}
        return {
            "tsv": [locations.file(name) for name in given.tsv],
            "numbered_tsv": of_set("bottom_up.numbered_tsv", given.numbered_tsv),
            "labels": locations.location(given.labels) or [],
            "attributes": locations.location(given.attributes) or [],
        }


class Pool5(Importer):
    """Stored whole-image vectors."""

    note = "Whole-image vectors are imported from {files}."
    finds_objects = False

    def stored(self) -> dict[str, Any]:
        return ONE_OBJECT

    def stage(self, corpus: CorpusSettings, missing: str) -> tuple[str, dict[str, str]] | None:
        return ("vision.importing.stages:import_pool5", {}) if corpus.pool5 else None

    def files(self, locations: CorpusLocations, split: str) -> Inputs:
        return {"array": locations.file_of_set("pool5", locations.corpus.pool5, split)}

    def note_fields(self, corpus: CorpusSettings) -> dict[str, Any]:
        files = corpus.pool5
        return {"files": ", ".join(files.values()) if isinstance(files, dict) else files}
