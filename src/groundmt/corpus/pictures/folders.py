"""Finds the files that a picture's name may stand for, in one folder or several."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from groundmt.corpus.pictures.files import split_crop
from groundmt.storage.files import walk_user_folder


class PictureFile(NamedTuple):
    """A file, by the folder of pictures that holds it and its path in there."""

    folder: Path
    relative: str

    @property
    def path(self) -> Path:
        """Its whole path."""
        return self.folder / self.relative


class PictureFolders:
    """The corpus's folders of pictures.

    A folder that does not exist holds nothing: a user may have only some sets' pictures.
    """

    def __init__(self, folders: Iterable[str | Path]) -> None:
        self.folders = [Path(folder) for folder in folders]

    def __str__(self) -> str:
        return " or ".join(
            str(folder) if folder.is_dir() else f"{folder} (no such folder)"
            for folder in self.folders
        )

    def files_named(self, image: str) -> list[PictureFile]:
        """The files as listed, or else those of that name with a suffix or in a subfolder."""
        name, _ = split_crop(image)
        listed = [PictureFile(folder, name) for folder in self.folders]
        return _existing(listed) or _existing(self._by_name.get(name, []))

    def path_of(self, file: str) -> Path:
        """Where a manifest's `file` is, with its crop."""
        whole, _ = split_crop(file)
        holding = (folder for folder in self.folders if (folder / whole).is_file())
        return next(holding, self.folders[0]) / file

    @cached_property
    def _by_name(self) -> dict[str, list[PictureFile]]:
        found, suffixes = defaultdict(list), Image.registered_extensions()
        for folder in self.folders:
            for relative in sorted(_files_below(folder)):
                name = relative.rpartition("/")[2]
                stem, dot, suffix = name.rpartition(".")
                found[name].append(PictureFile(folder, relative))
                if dot + suffix.lower() in suffixes:
                    found[stem].append(PictureFile(folder, relative))
        return found


def _existing(files: list[PictureFile]) -> list[PictureFile]:
    # Every run asks this for each picture, and pathlib would add a second for Multi30K's.
    return [file for file in files if os.path.isfile(os.path.join(*file))]  # noqa: PTH113, PTH118


def _files_below(top: Path) -> Iterable[str]:
    for folder, names in walk_user_folder(top):
        within = Path(folder).relative_to(top).as_posix()
        yield from (name if within == "." else f"{within}/{name}" for name in names)
