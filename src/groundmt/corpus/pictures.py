"""Finding and opening pictures, and the manifest that lists them."""

import hashlib
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from groundmt.artifacts import PICTURES, Picture
from groundmt.errors import InputError
from groundmt.files import stream_lines
from groundmt.progress import examples, log, tracked
from groundmt.settings.stages import MissingPictures

MAX_PIXELS = 80_000_000


def read_image_list(path: Path) -> list[str]:
    """One picture name a line. Ambiguous COCO's "#367178" names a caption, not a file."""
    return [re.sub(r"#\d+$", "", line) for line in stream_lines(path)]


def open_picture(path: Path) -> Image.Image:
    """The picture, upright and in RGB, with anything transparent shown over white."""
    too_large = InputError(f"{path}: over the limit of {MAX_PIXELS:,} pixels")
    try:
        with Image.open(path) as stored:
            if stored.width * stored.height > MAX_PIXELS:
                raise too_large
            upright = ImageOps.exif_transpose(stored)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    if upright.mode.startswith("I;16"):  # Pillow would clip these to white.
        upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
    if upright.has_transparency_data:
        white = Image.new("RGBA", upright.size, "white")
        upright = Image.alpha_composite(white, upright.convert("RGBA"))
    return upright.convert("RGB")


def list_pictures(
    manifest: Path,
    folder: Path | None,
    missing: MissingPictures,
    image_lists: list[Path] | None = None,
) -> None:
    """Open every picture that the corpus names, so that a bad one shows before any long job."""
    if not image_lists or folder is None or not folder.is_dir():
        where = f"there is no folder {folder}" if folder and image_lists else "the corpus has none"
        raise InputError(
            f"This target needs pictures, but {where}. Set the corpus's `image_list` and "
            "`pictures`; the Flickr30K photos are given on request at "
            "https://shannon.cs.illinois.edu/DenotationGraph/. BTG and text-only systems need "
            "none, so `compare` on `multi30k` runs without them."
        )
    by_name = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        by_name[path.name].append(path)
    images = sorted({image for path in image_lists for image in read_image_list(path)})
    rows, problems = [], []
    for image in tracked(images, "Checking pictures"):
        try:
            path = _locate(folder / image, by_name[image])
            open_picture(path)
        except InputError as error:
            problems.append(str(error))
            rows.append(Picture(image, None, None))
        else:
            file = image if path == folder / image else path.relative_to(folder).as_posix()
            rows.append(Picture(image, file, hashlib.sha256(path.read_bytes()).hexdigest()))
    if problems and missing == "error":
        raise InputError(
            "\n".join(problems) + f"\n{len(problems)} of {len(images)} pictures cannot be read. "
            "Replace them, or set `missing: drop` or `missing: blank`."
        )
    log.info("%d of %d pictures can be read", len(images) - len(problems), len(images))
    if problems:
        log.info("The others (missing: %s): %s", missing, examples(problems))
    PICTURES.write(manifest, rows, missing=missing)


def _locate(listed: Path, namesakes: list[Path]) -> Path:
    """The file as listed, or else the one of that name in a subfolder."""
    if listed.is_file() or not namesakes:
        return listed
    if len(namesakes) > 1:
        raise InputError(f"{listed.name} could be any of {examples(namesakes)}; list its subfolder")
    return namesakes[0]
