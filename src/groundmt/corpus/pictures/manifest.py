"""The stage that opens every picture of a set, so that a bad one shows before any long job."""

from pathlib import Path
from typing import NamedTuple

from groundmt.corpus.pictures.files import open_picture, read_image_list, split_crop
from groundmt.corpus.pictures.folders import PictureFile, PictureFolders
from groundmt.runtime import InputError, first_few, log, tracked
from groundmt.settings.shared import MissingPictures
from groundmt.storage.files import digest_of_file
from groundmt.storage.schemas.pictures import PICTURES, Picture

_WHAT_RUNS = "BTG and text-only systems need none, and `groundmt check` lists what can run."


class PictureSurvey(NamedTuple):
    """What was found of one set's pictures."""

    pictures: list[Picture]
    problems: list[str]
    """Why each picture that has no file cannot be read."""
    is_absent: bool
    """Whether not one of them is there, as when the set has yet to be fetched."""


def list_pictures(
    manifest: Path,
    split: str,
    folders: list[Path],
    missing: MissingPictures,
    image_list: Path | None = None,
    origin: str = "",
    may_have_none: bool = False,
) -> None:
    """Write each picture's file and digest. `origin` tells a user where to get the set's."""
    if may_have_none and not image_list:
        PICTURES.write(manifest, [], missing=missing)
        return
    if not (image_list and folders):
        raise InputError(
            f"This target needs pictures, but the set {split} has none. Set its `image_list` and "
            f"`pictures`. {_WHAT_RUNS}"
        )
    places = PictureFolders(folders)
    pictures, problems, is_absent = survey_pictures(image_list, places)
    if is_absent and (missing == "error" or not any(map(Path.is_dir, folders))):
        absence = describe_absence(split, pictures, places, origin)
        raise InputError(f"This target needs pictures, but {absence} {_WHAT_RUNS}")
    if problems and missing == "error":
        raise unreadable(split, problems, len(pictures), origin)
    log.info("%d of %d pictures can be read", len(pictures) - len(problems), len(pictures))
    if problems:
        log.info("The others (missing: %s): %s", missing, first_few(problems))
    PICTURES.write(manifest, pictures, missing=missing)


def survey_pictures(image_list: Path, folders: PictureFolders) -> PictureSurvey:
    """Find and open each distinct picture of a list."""
    pictures, problems, any_found = [], [], False
    images = read_image_list(image_list)
    if empty := [line for line, image in enumerate(images, 1) if not image]:
        problems.append(
            f"{len(empty):,} sentences have no picture: {image_list}, line {first_few(empty)}"
        )
        pictures.append(Picture("", None, None))
    for image in tracked(sorted(set(images) - {""}), "Checking pictures"):
        files = folders.files_named(image)
        any_found |= bool(files)
        try:
            pictures.append(_opened(image, files))
        except InputError as error:
            problems.append(str(error))
            pictures.append(Picture(image, None, None))
    return PictureSurvey(pictures, problems, is_absent=bool(pictures) and not any_found)


def describe_absence(
    split: str, pictures: list[Picture], folders: PictureFolders, origin: str
) -> str:
    """The message for a set of which no picture is there."""
    return (
        f"none of the {len(pictures):,} pictures of {split}, such as {pictures[0].image}, is in "
        f"{folders}. {origin or 'Put them there, or add their folder to `pictures`.'}"
    )


def unreadable(split: str, problems: list[str], total: int, origin: str) -> InputError:
    """The error that lists each picture of a set that cannot be read."""
    advice = f"Replace them, or set `missing: drop` or `missing: blank`. {origin}".strip()
    count = f"{len(problems)} of {total} pictures of {split} cannot be read."
    return InputError("\n".join([*problems, f"{count} {advice}"]))


def _opened(image: str, files: list[PictureFile]) -> Picture:
    """Open a picture, and take its digest. Several files of one name must be equal."""
    name, crop = split_crop(image)
    if not files:
        raise InputError(f"{name}: no such file")
    open_picture(Path(f"{files[0].path}{crop}"))
    digests = {digest_of_file(file.path) for file in files}
    if len(digests) > 1:
        paths = first_few([file.path for file in files])
        raise InputError(
            f"{name} could be any of {paths}; list its whole path as it is spelt, or keep only one"
        )
    return Picture(image, files[0].relative + crop, digests.pop())
