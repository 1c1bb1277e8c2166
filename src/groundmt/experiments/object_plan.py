"""Where each set's objects come from: the detector, its inputs, and its share of jobs."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from groundmt.experiments.paths import Inputs, Paths, Wildcards
from groundmt.experiments.picture_sets import PictureSets
from groundmt.experiments.sources import Sources
from groundmt.settings.corpus import Corpus, FileOfEachSet
from groundmt.settings.recipes import System
from groundmt.vision.cost import cost_notice
from groundmt.vision.extractor import Extractor

FROM_PICTURES = "detectron2", "owl", "detr", "boxes", "image"
IMPORTED = "bottom_up", "pool5"

_PICTURES_PER_JOB, _MAX_JOBS = 500, 32


@dataclass(frozen=True)
class ObjectPlan:
    """A source is a detector's name, `image`, `pool5`, or a detector's name and `.siglip`."""

    corpus: Corpus
    paths: Paths
    sources: Sources
    pictures: PictureSets

    @property
    def from_pictures(self) -> list[str]:
        """The sources that open the pictures."""
        return [*FROM_PICTURES, f"{self.corpus.detector}.siglip"]

    def source_of(self, system: System) -> str:
        if system.network.regions == "image":
            return "pool5" if self.corpus.pool5 else "image"
        if system.network.regions == "siglip":
            return f"{self.corpus.detector}.siglip"
        return self.corpus.detector

    def extractor(self, source: Any) -> Extractor:
        detector, _, encoder = source.partition(".")
        found = Extractor.named(detector, self.corpus.vision)
        return found.through_siglip(self.corpus.vision) if encoder else found

    def shard_count(self, source: str, split: str) -> int:
        if source.partition(".")[0] in IMPORTED:
            return 1
        wanted = math.ceil(self.pictures.count(split) / _PICTURES_PER_JOB)
        return self.corpus.vision.shards or min(max(wanted, 1), _MAX_JOBS)

    def shards(self, source: str, *splits: str) -> list[str]:
        """The files that hold the objects of these sets."""
        return [
            self.paths.objects.format(extractor=source, split=split, shard=shard)
            for split in dict.fromkeys(splits)
            for shard in range(self.shard_count(source, split))
        ]

    def detection_inputs(self, wildcards: Wildcards) -> Inputs:
        """What a source needs beside the pictures."""
        detector, _, encoder = wildcards.extractor.partition(".")
        if encoder:
            same_shard = {"split": wildcards.split, "shard": wildcards.shard}
            return {"detected": self.paths.objects.format(extractor=detector, **same_shard)}
        needs: dict[str, Inputs] = {
            "detectron2": {"weights": self.paths.detector_weights},
            "owl": {"nouns": self.paths.nouns},
            "boxes": {"gold_boxes": self.paths.gold_boxes},
        }
        return needs.get(detector, {})

    @property
    def nouns_are_from_entities(self) -> bool:
        return bool(self.corpus.entities and not self.corpus.vision.owl.words)

    @property
    def detector_files(self) -> list[str]:
        """Those of the user's own. An absent one is left to the stage, which names the fixes."""
        rcnn = self.corpus.vision.detectron2
        named = rcnn.config, rcnn.weights, rcnn.classes, rcnn.attributes
        return [name for name in named if name and Path(name).is_file()]

    @property
    def importers(self) -> dict[str, tuple[str, dict[str, object]]]:
        """For each source that the corpus has files of, its stage and that stage's settings."""
        corpus, found = self.corpus, dict[str, tuple[str, dict[str, object]]]()
        if corpus.pool5:
            found["pool5"] = "vision.importing:import_pool5", {}
        if corpus.bottom_up and corpus.bottom_up.npy:
            found["bottom_up"] = "vision.importing:import_padded_objects", {}
        elif corpus.bottom_up:
            found["bottom_up"] = "vision.importing:import_bottom_up", {"missing": corpus.missing}
        return found

    def stored_features(self, source: str, split: str) -> Inputs:
        """The user's files that hold a set's imported features, by the importer's names for them.

        Where the config names no file for the set, the path says so, and is reported as missing.
        """

        def of_set(key: str, files: FileOfEachSet | None) -> str | list[str]:
            if not files:
                return []
            return self.sources.file_of_set(files, split) or f"the file of {split} in `{key}`"

        given = self.corpus.bottom_up
        if source == "pool5" or not given:
            return {"array": of_set("pool5", self.corpus.pool5)}
        if given.npy:
            labels = of_set("bottom_up.npy_labels", given.npy_labels)
            return {"array": of_set("bottom_up.npy", given.npy), "labels": labels}
        return {
            "tsv": [self.sources.file(name) for name in given.tsv],
            "numbered_tsv": of_set("bottom_up.numbered_tsv", given.numbered_tsv),
            "labels": self.sources.location(given.labels) or [],
            "attributes": self.sources.location(given.attributes) or [],
        }

    def parts_of_shard(self, wildcards: Wildcards) -> Inputs:
        """Each set's shard of this number. Past every set's last, the gathered shard is empty."""
        by_set = [self.shards(wildcards.extractor, split) for split in self.corpus.splits]
        number = int(wildcards.shard)
        parts = [shards[number] for shards in by_set if number < len(shards)]
        return {"parts": parts, "like": parts[0] if parts else by_set[0][0]}

    def cost_notice(self, jobs: Iterable[tuple[str, str]]) -> str | None:
        """What detection will cost, if that is much. A job is a shard's source and set."""
        pictures = Counter[Extractor]()
        for (source, split), count in Counter(jobs).items():
            share = count / self.shard_count(source, split)
            pictures[self.extractor(source)] += round(share * self.pictures.count(split))
        return cost_notice(pictures)
