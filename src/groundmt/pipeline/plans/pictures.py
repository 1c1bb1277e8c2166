"""Which pictures each set has on disk, as far as planning must know: their files.

Only the pictures that a set's sentences name are looked at, so other files change nothing.
"""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from groundmt.config.schema import Corpus
from groundmt.corpus.locations import CorpusLocations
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


class PictureSets:
    """Looks up each set's pictures, at most once."""

    def __init__(self, corpus: Corpus, locations: CorpusLocations, downloads: bool) -> None:
        self._locations, self._corpus, self._downloads = locations, corpus, downloads
        self._found: dict[str, list[list[str]]] = {}
        """The files of each picture that has any, by set."""
        self._places: dict[tuple[str, ...], PictureFolders] = {}

    def origin(self, split: str) -> str:
        """Where a user gets the set's pictures, if we know."""
        is_multi30k = self._corpus.origin == "multi30k" and split not in self._corpus.sets
        return _MULTI30K_ORIGINS.get(split, _FLICKR30K) if is_multi30k else ""

    def generated(self, split: str) -> list[str]:
        """The set's folders of pictures, if a rule makes them."""
        is_generated = self._corpus.origin == "demo" and not self._corpus.is_users(split)
        return self._locations.picture_folders(split) if is_generated else []

    def files(self, split: str) -> list[str]:
        """The user's files of a set's pictures. For one that is split off, those of the whole."""
        return [] if self.generated(split) else [*chain(*self._of(split))]

    def count(self, split: str) -> int:
        """How many pictures the set has. For one that is yet to be split off, an estimate."""
        corpus = self._corpus
        if self.generated(split):
            return corpus.demo.train_scenes if split == corpus.train else corpus.demo.test_scenes
        if corpus.hold_out and split in corpus.tests:
            return corpus.hold_out.pictures + len(self._of(split)) - len(self._of(corpus.train))
        found = len(self._of(split))
        return min(found, corpus.splitting.size_for(found)) if split in corpus.held_out else found

    def _of(self, split: str) -> list[list[str]]:
        sets = self._corpus.drawn_from(split)
        self._found |= {given: self._look_up(given) for given in sets if given not in self._found}
        return [files for given in sets for files in self._found[given]]

    def _look_up(self, split: str) -> list[list[str]]:
        folders = tuple(self._locations.picture_folders(split))
        if not any(Path(folder).is_dir() for folder in folders):
            return []
        from groundmt.corpus.pictures.folders import PictureFolders

        places = self._places.setdefault(folders, PictureFolders(folders))
        named = map(places.files_named, sorted(set(self._names(split))))
        return [[str(file.path) for file in files] for files in named if files]

    def _names(self, split: str) -> list[str]:
        """The set's picture names, as the user's own files give them, since no job has run yet."""
        from groundmt.corpus.multi30k import download_multi30k
        from groundmt.corpus.pictures.files import read_image_list

        locations, image_list = self._locations, self._locations.given_image_list(split)
        try:
            if self._corpus.files_of(split).file:
                return [row.image for row in locations.read_file_of(split).rows]
            is_download = self._downloads and split not in self._corpus.sets
            if image_list and is_download and not Path(image_list).exists():
                name = Path(image_list).relative_to(locations.folder / "multi30k")
                download_multi30k(Path(image_list), name.as_posix())
            return read_image_list(Path(image_list)) if image_list else []
        except InputError:
            return []  # The job that reads or fetches the file will say what is wrong.
