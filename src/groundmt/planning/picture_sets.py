"""Which pictures each set has on disk, as far as planning must know: their number and their state.

Only the pictures that a set's sentences name are looked at, so other files change nothing.
"""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from groundmt.corpus.locations import CorpusLocations
from groundmt.planning.recipes import Corpus
from groundmt.runtime import InputError

# The readers load numpy and Pillow, which a plan without pictures should not wait for.
if TYPE_CHECKING:
    from groundmt.corpus.pictures.folders import PictureFolders

_FLICKR30K = (
    "They are Flickr30K's, given on request at https://shannon.cs.illinois.edu/DenotationGraph/."
)
_NEWER_FLICKR = (
    "They are not part of Flickr30K. Fetch them from the link under 'Visual features' at "
    "https://github.com/multi30k/dataset."
)
_MULTI30K_ORIGINS = {
    "test_2017_flickr": _NEWER_FLICKR,
    "test_2018_flickr": _NEWER_FLICKR,
    "test_2017_mscoco": (
        "They are not part of Flickr30K. Fetch COCO's train2014 and val2014 from "
        "https://cocodataset.org."
    ),
}


class PicturesOnDisk(NamedTuple):
    """What planning knows of one set's pictures."""

    found: int
    """How many of the named pictures have a file."""
    digest: str | None
    """Of those files' names, sizes and times."""


class PictureSets:
    """Looks up each set's pictures, at most once."""

    def __init__(self, corpus: Corpus, locations: CorpusLocations, downloads: bool) -> None:
        self._locations, self._corpus, self._downloads = locations, corpus, downloads
        self.folders = [locations.file(name) for name in self._corpus.picture_folders]
        self.generated = self.folders if self._corpus.origin == "demo" else []
        """The folders that a rule makes."""
        self._holdings: dict[str, PicturesOnDisk] = {}

    def origin(self, split: str) -> str:
        """Where a user gets the set's pictures, if we know."""
        is_multi30k = self._corpus.origin == "multi30k"
        return _MULTI30K_ORIGINS.get(split, _FLICKR30K) if is_multi30k else ""

    def digest(self, split: str) -> str | None:
        """A digest that changes with any of the set's pictures.

        Snakemake misses edits in a folder.
        """
        return self._held_by(split).digest

    def count(self, split: str) -> int:
        """How many pictures the set has. For one that is yet to be split off, an estimate."""
        corpus, found = self._corpus, self._held_by(split).found
        if split in corpus.held_out:
            return min(found, corpus.splitting.size_for(found))
        return found

    def _held_by(self, split: str) -> PicturesOnDisk:
        corpus = self._corpus
        if self.generated:  # Snakemake watches the output of the rule that makes them.
            scenes = corpus.demo.train_scenes if split == corpus.train else corpus.demo.test_scenes
            return PicturesOnDisk(scenes, None)
        given = corpus.train if split in corpus.held_out else split
        if given not in self._holdings:
            self._holdings[given] = self._look_up(given)
        return self._holdings[given]

    def _look_up(self, split: str) -> PicturesOnDisk:
        if not any(Path(folder).is_dir() for folder in self.folders):
            return PicturesOnDisk(0, None)
        found, digest = 0, hashlib.sha256()
        for image in sorted(set(self._names(split))):
            files = self._places.files_named(image)
            found += 1 if files else 0
            for file in files:
                status = file.path.stat()
                digest.update(ascii((file.relative, status.st_size, status.st_mtime_ns)).encode())
        return PicturesOnDisk(found, digest.hexdigest())

    def _names(self, split: str) -> list[str]:
        """The set's picture names, as the user's own files give them, since no job has run yet."""
        from groundmt.corpus.formats.columns import FileLayout, read_corpus_file
        from groundmt.corpus.multi30k import download_multi30k
        from groundmt.corpus.pictures.files import read_image_list

        locations, image_list = self._locations, self._locations.given_image_list(split)
        try:
            if self._corpus.file:
                file = Path(locations.file(self._corpus.file, split))
                return [row.image for row in read_corpus_file(file, FileLayout(**locations.layout))]
            if image_list and self._downloads and not Path(image_list).exists():
                name = Path(image_list).relative_to(locations.folder / "multi30k")
                download_multi30k(Path(image_list), name.as_posix())
            return read_image_list(Path(image_list)) if image_list else []
        except InputError:
            return []  # The job that reads or fetches the file will say what is wrong.

    @cached_property
    def _places(self) -> "PictureFolders":
        from groundmt.corpus.pictures.folders import PictureFolders

        return PictureFolders(self.folders)
