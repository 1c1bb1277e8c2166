"""Finds the files that a picture's name may stand for, in one folder or several."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from unicodedata import normalize

from PIL import Image

from groundmt.corpus.pictures.files import split_crop
from groundmt.runtime import InputError, first_few
from groundmt.storage.files import walk_user_folder

Index = dict[str, list[str]]
"""Files or folders, keyed by the `_loose` spelling of each name that may stand for them."""


class PictureFile(NamedTuple):
    """A picture's file: a folder of pictures, and the path inside that folder."""

    folder: Path
    relative: str

    @property
    def path(self) -> Path:
        """The file's full path."""
        return self.folder / self.relative


class PictureFolders:
    """The corpus's folders of pictures. Some may be absent, if a user has only some sets."""

    def __init__(self, folders: Iterable[str | Path]) -> None:
        self.folders = [Path(folder) for folder in folders]
        self._listings: dict[str, Index] = {}

    def __str__(self) -> str:
        return " or ".join(
            str(folder) if folder.is_dir() else f"{folder} (no such folder)"
            for folder in self.folders
        )

    def files_named(self, image: str) -> list[PictureFile]:
        """The files at the path `image`, or else the files of that name in any subfolder."""
        name, _ = split_crop(image)
        if not name:
            return []
        if listed := self._as_listed(name):
            return listed
        if "/" in name or "\\" in name:
            return self.files_at(name)
        anywhere = (
            PictureFile(f, path)
            for f in self.folders
            for path in self._below[f].get(_loose(name), ())
        )
        return _closest(name, _existing(anywhere))

    def files_at(self, name: str) -> list[PictureFile]:
        """The files at a path, ignoring slash style, case, Unicode form and a missing suffix."""
        if listed := self._as_listed(name):
            return listed
        path, found = PurePosixPath(name.replace("\\", "/")), []
        for folder in self.folders:
            ways = [Path()]
            for part in path.parts:
                ways = [way / entry for way in ways for entry in self._entries(folder / way, part)]
            found += [PictureFile(folder, way.as_posix()) for way in ways]
        return _closest(path.name, _existing(found))

    def path_of(self, file: str) -> Path:
        """Where a manifest's `file` is, with its crop."""
        whole, _ = split_crop(file)
        holding = (folder for folder in self.folders if (folder / whole).is_file())
        return next(holding, self.folders[0]) / file

    def _as_listed(self, name: str) -> list[PictureFile]:
        return _existing(PictureFile(folder, name) for folder in self.folders)

    def _entries(self, folder: Path, name: str) -> list[str]:
        """The entries of a folder that match a name loosely."""
        if name in ("/", ".."):
            return [name]
        if str(folder) not in self._listings:
            self._listings[str(folder)] = {}
            with suppress(OSError):
                self._listings[str(folder)] = _index(entry.name for entry in folder.iterdir())
        return self._listings[str(folder)].get(_loose(name), [])

    @cached_property
    def _below(self) -> dict[Path, Index]:
        return {folder: _index(_files_below(folder)) for folder in self.folders}


def require_pictures(images: Sequence[str], folder: Path) -> dict[str, Path]:
    """The file of each distinct name that is not empty, with its crop."""
    folders, files, absent = PictureFolders([folder]), {}, []
    for image in filter(None, dict.fromkeys(images)):
        name, crop = split_crop(image)
        found = [file.path for file in folders.files_at(name)]
        if len(found) > 1:
            raise InputError(f"{name} could be any of {first_few(found)}. Spell it as its file is.")
        if found:
            files[image] = Path(f"{found[0]}{crop}")
        else:
            absent.append(folder / image)
    if absent:
        raise InputError(f"These pictures are missing: {first_few(absent)}.")
    return files


def _loose(name: str) -> str:
    return normalize("NFC", name).casefold()


def _names_of(path: str) -> list[str]:
    """A file's name and, for a picture, also the name without its suffix."""
    name = path.rpartition("/")[2]
    stem, dot, suffix = name.rpartition(".")
    return [name, stem] if dot + suffix.lower() in Image.registered_extensions() else [name]


def _index(paths: Iterable[str]) -> Index:
    found = defaultdict(list)
    for path in sorted(paths):
        for name in _names_of(path):
            found[_loose(name)].append(path)
    return found


def _closest(name: str, files: list[PictureFile]) -> list[PictureFile]:
    """The files that match `name` exactly, or all of them if none does."""
    return [file for file in files if name in _names_of(file.relative)] or files


def _existing(files: Iterable[PictureFile]) -> list[PictureFile]:
    # Every run calls this for each picture, and pathlib would be a second slower on Multi30K.
    return [file for file in files if os.path.isfile(os.path.join(*file))]  # noqa: PTH113, PTH118


def _files_below(top: Path) -> Iterable[str]:
    for folder, names in walk_user_folder(top):
        within = Path(folder).relative_to(top).as_posix()
        yield from (name if within == "." else f"{within}/{name}" for name in names)
