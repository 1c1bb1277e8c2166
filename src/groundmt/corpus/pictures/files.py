"""The names of pictures, and opening them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from groundmt.runtime import InputError
from groundmt.storage.files import stream_lines

MAX_PIXELS = 80_000_000
# Not every format of Pillow's, since it would run Ghostscript for EPS.
_FORMATS = "JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "PPM", "AVIF", "JPEG2000"
# As in the W3C's media fragments.
_CROP = re.compile(r"#xywh=(-?\d{1,9}),(-?\d{1,9}),(\d{1,9}),(\d{1,9})$")


def read_image_list(path: Path) -> list[str]:
    """The picture names in a file, one a line, less caption ids like Ambiguous COCO's "#367178"."""
    return [re.sub(r"#\d+$", "", line) for line in stream_lines(path)]


def cropped_name(image: str, box: Sequence[str]) -> str:
    """The name of a crop of a picture, as `image#xywh=x,y,width,height`."""
    with suppress(ValueError, OverflowError):
        name = f"{image}#xywh={','.join(str(round(float(number))) for number in box)}"
        if _CROP.search(name):
            return name
    raise ValueError(f"a box is its x, y, width and height in pixels, not {list(box)}")


def split_crop(name: str) -> tuple[str, str]:
    """Split a name into that of the whole picture and its `#xywh=` crop, if any."""
    crop = _CROP.search(name)
    return (name[: crop.start()], crop[0]) if crop else (name, "")


def open_picture(path: Path) -> Image.Image:
    """Open a picture upright, in RGB and over white, and crop it as its name says."""
    whole, crop = split_crop(str(path))
    picture = _open_whole(Path(whole))
    return picture.crop(_edges(crop, picture.size, path)) if crop else picture


def _edges(crop: str, size: tuple[int, int], path: Path) -> tuple[int, int, int, int]:
    """The edges of a crop, inside the picture. Given boxes often reach a little past it."""
    x, y, width, height = map(int, crop.removeprefix("#xywh=").split(","))
    left, top = max(x, 0), max(y, 0)
    right, bottom = min(x + width, size[0]), min(y + height, size[1])
    if left >= right or top >= bottom:
        raise InputError(f"{path}: the box holds nothing of a picture of {size[0]}×{size[1]}")
    return left, top, right, bottom


def _open_whole(path: Path) -> Image.Image:
    too_large = InputError(f"{path}: over the limit of {MAX_PIXELS:,} pixels")
    try:
        with Image.open(path, formats=_FORMATS) as stored:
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
