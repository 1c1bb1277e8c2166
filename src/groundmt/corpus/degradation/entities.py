"""Reads Flickr30K Entities (Plummer et al. 2015), from its folders or from its zip file."""

import math
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from groundmt.runtime import InputError
from groundmt.storage.artifact import Box
from groundmt.storage.files import decode_lines, split_words

MAX_FILE_BYTES = 2**20
_OPENING = re.compile(r"\[/EN#(\d+)/([a-z]+)(?:/[a-z]+)*")


class Phrase(NamedTuple):
    """A span of a caption's words that names something, and the entity that it names."""

    start: int
    end: int
    entity: str
    category: str
    """The first category, if the annotation lists several."""


class Caption(NamedTuple):
    """A caption's words, without the markup, and its phrases."""

    words: list[str]
    phrases: list[Phrase]


def parse_caption(line: str) -> Caption:
    """Read a line such as `[/EN#18/people A child] runs .`; raise ValueError if it is malformed."""
    caption = Caption([], [])
    opened: Phrase | None = None
    for token in split_words(line):
        if token.startswith("[/EN"):
            opening = _OPENING.fullmatch(token)
            if opened or not opening:
                raise ValueError(f"unexpected '{token}'")
            opened = Phrase(len(caption.words), -1, opening[1], opening[2])
        elif opened and token.endswith("]"):
            caption.words.append(token[:-1])
            caption.phrases.append(opened._replace(end=len(caption.words)))
            opened = None
        else:
            caption.words.append(token)
    if opened:
        raise ValueError("a phrase has no closing ']'")
    return caption


def parse_boxes(xml: bytes) -> list[tuple[list[str], Box]]:
    """Each box of an annotation file, with the entities that it belongs to."""
    root = ElementTree.fromstring(xml)
    width, height = (float(root.findtext(f"size/{side}", "")) for side in ("width", "height"))
    boxes = []
    for element in root.findall("object"):
        if (edges := element.find("bndbox")) is None:
            continue
        left, top, right, bottom = (
            float(edges.findtext(edge, "")) for edge in ("xmin", "ymin", "xmax", "ymax")
        )
        # Pixels count from 1, and both edges belong to the box.
        box = [(left - 1) / width, (top - 1) / height, right / width, bottom / height]
        if not all(map(math.isfinite, box)):
            raise ValueError("a size or an edge is not a number")
        entities = [(name.text or "").strip() for name in element.findall("name")]
        boxes.append((entities, [min(max(edge, 0.0), 1.0) for edge in box]))
    return boxes


@dataclass(frozen=True)
class Entities:
    """The annotations, looked up by picture. A picture that has none gives empty lists."""

    root: Traversable

    def captions(self, image: str) -> list[Caption]:
        """The picture's annotated captions."""
        file = self.root / "Sentences" / f"{Path(image).stem}.txt"
        lines = _read(file).split(b"\n") if file.is_file() else []
        captions = []
        for number, line in enumerate(decode_lines(lines, file), 1):
            try:
                captions.append(parse_caption(line))
            except ValueError as error:
                raise InputError(
                    f"{file}, line {number}: {error}. Write a phrase as [/EN#1/people a man]."
                ) from None
        return captions

    def boxes(self, image: str) -> list[tuple[list[str], Box]]:
        """The picture's boxes, each with the entities that it belongs to."""
        file = self.root / "Annotations" / f"{Path(image).stem}.xml"
        try:
            return parse_boxes(_read(file)) if file.is_file() else []
        except (ElementTree.ParseError, ValueError, LookupError, ZeroDivisionError) as error:
            raise InputError(
                f"{file}: {error}. It must be XML with the picture's size and four edges a box."
            ) from None


def _read(file: Traversable) -> bytes:
    with file.open("rb") as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{file} is over the limit of 1 MB. It must describe one picture.")
    return content


@contextmanager
def open_entities(path: Path | None) -> Iterator[Entities]:
    """Open the zip file, a folder that holds it as annotations.zip, or the unpacked folder."""
    if path and (path / "Sentences").is_dir():
        yield Entities(path)
        return
    archive = path / "annotations.zip" if path and path.is_dir() else path
    if archive is None or not archive.is_file():
        reason = f"{path} does not hold it" if path else "the corpus sets no `entities`"
        raise InputError(
            f"This target needs Flickr30K Entities, but {reason}. "
            "Get annotations.zip from https://github.com/BryanPlummer/flickr30k_entities. "
            "BTG and `ovc_t` need no annotations, so `compare` on `multi30k` runs without them."
        )
    try:
        with zipfile.ZipFile(archive) as opened:
            top = zipfile.Path(opened)
            roots = [root for root in (top, *top.iterdir()) if (root / "Sentences").exists()]
            if not roots:
                raise InputError(f"{archive} has no Sentences folder, so it is not Entities.")
            yield Entities(roots[0])
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{archive} is damaged ({error}). Download it again.") from error
