"""Where each set's objects come from: the detector, its inputs, and its share of jobs."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from groundmt.config.schema import Corpus
from groundmt.pipeline.plans.pictures import PictureSets
from groundmt.storage.paths import Inputs, Paths, Wildcards, filled
from groundmt.systems.base import SystemSettings
from groundmt.vision.detectors import DETECTORS, source_for
from groundmt.vision.detectors.base import Detector, Importer
from groundmt.vision.extractor import Extractor

_PICTURES_PER_JOB, _MAX_JOBS = 500, 32


@dataclass(frozen=True)
class ObjectPlan:
    """Answers the rules' questions about objects. `vision.detectors` says what a source is."""

    corpus: Corpus
    paths: Paths
    pictures: PictureSets

    def detector(self, source: str) -> Detector:
        """The detector that writes a source's objects, with its settings."""
        return DETECTORS[source.rpartition(".")[2]].among(self.corpus.vision)

    def importer(self, source: str) -> Importer | None:
        """The importer of a source's objects, or of their boxes, if they were made elsewhere."""
        detector = self.detector(source.partition(".")[0])
        return detector if isinstance(detector, Importer) else None

    def source_of(self, system: SystemSettings) -> str:
        """The source of what a system sees."""
        return source_for(system.traits.regions, self.corpus.detector, self.corpus)

    def shard_count(self, source: str, split: str) -> int:
        """Among how many jobs a set's pictures are divided."""
        if self.importer(source):
            return 1
        wanted = math.ceil(self.pictures.count(split) / _PICTURES_PER_JOB)
        return self.corpus.vision.shards or min(max(wanted, 1), _MAX_JOBS)

    def shards(self, source: str, split: str) -> list[str]:
        """The files that hold the objects of a set."""
        return [
            self.paths.objects.format(extractor=source, split=split, shard=shard)
            for shard in range(self.shard_count(source, split))
        ]

    def detection_inputs(self, wildcards: Wildcards) -> Inputs:
        """What a source needs beside the pictures."""
        first, dot, _ = wildcards.extractor.partition(".")
        if dot:
            return {"detected": self.paths.objects.format(**{**wildcards, "extractor": first})}
        return filled(self.detector(first).inputs(self.paths), wildcards)

    @property
    def detected_sources(self) -> list[str]:
        """The sources that open the pictures."""
        names = [name for name, detector in DETECTORS.items() if detector.network]
        return [f"{self.corpus.detector}.{n}" if DETECTORS[n].needs_boxes else n for n in names]

    @property
    def importers(self) -> dict[str, tuple[str, dict[str, str]]]:
        """For each source that the corpus has files of, its stage and that stage's settings."""
        importers = {name: each for name in DETECTORS if (each := self.importer(name))}
        stages = {n: each.stage(self.corpus, self.corpus.missing) for n, each in importers.items()}
        return {name: stage for name, stage in stages.items() if stage}

    def pictures_of(self, jobs: Iterable[tuple[str, str]]) -> Counter[Extractor]:
        """How many pictures each extractor looks at. A job is a shard's source and set."""
        pictures = Counter[Extractor]()
        for (source, split), count in Counter(jobs).items():
            share = count / self.shard_count(source, split)
            extractor = self.corpus.vision.extractor(source)
            pictures[extractor] += round(share * self.pictures.count(split))
        return pictures
