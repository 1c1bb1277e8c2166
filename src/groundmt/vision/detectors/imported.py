"""The sources `bottom_up` and `pool5`. Their files are settings of the corpus."""

from functools import partial
from typing import Any

from groundmt.corpus.locations import CorpusLocations
from groundmt.corpus.settings import CorpusSettings
from groundmt.storage.paths import Inputs
from groundmt.vision.detectors.base import ONE_OBJECT, Importer


class BottomUp(Importer):
    """Stored objects of bottom-up attention, as TSV files or as the OVC authors' arrays."""

    def stage(self, corpus: CorpusSettings, missing: str) -> tuple[str, dict[str, str]] | None:
        """The importer for the form in which the corpus has them."""
        if corpus.bottom_up and corpus.bottom_up.npy:
            return "vision.importing.stages:import_padded_objects", {}
        return (
            ("vision.importing.stages:import_bottom_up", {"missing": missing})
            if corpus.bottom_up
            else None
        )

    def files(self, locations: CorpusLocations, split: str) -> Inputs:
        """The features, and the names of the objects."""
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

    def note(self, corpus: CorpusSettings, systems: list[str]) -> str:
        """Say that the objects are not ours."""
        return "Objects are imported from bottom-up-attention files."


class Pool5(Importer):
    """Stored whole-image vectors."""

    finds_objects = False

    def stored(self) -> dict[str, Any]:
        """The settings for objects have no effect on it."""
        return ONE_OBJECT

    def stage(self, corpus: CorpusSettings, missing: str) -> tuple[str, dict[str, str]] | None:
        """The importer of arrays."""
        return ("vision.importing.stages:import_pool5", {}) if corpus.pool5 else None

    def files(self, locations: CorpusLocations, split: str) -> Inputs:
        """The set's array."""
        return {"array": locations.file_of_set("pool5", locations.corpus.pool5, split)}

    def note(self, corpus: CorpusSettings, systems: list[str]) -> str:
        """Name the files."""
        files = ", ".join(corpus.pool5.values()) if isinstance(corpus.pool5, dict) else corpus.pool5
        return f"Whole-image vectors are imported from {files}."
